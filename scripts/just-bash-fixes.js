// Wrong answers of just-bash 3.6.0, put right as it is bundled: a piece of its code, and what replaces it.
// Each piece must occur exactly once. The safe shell's tests cover them.

const after = (piece, code) => [piece, piece + code];
const before = (piece, code) => [piece, code + piece];
const decoded = (bytes) => `(s=>{try{return decodeURIComponent(escape(s))}catch{return s}})(${bytes})`;

const SHELL = [
  // A glob that ends in a slash also matched files, and lost the slash.
  [
    'let a=r.slice(s);return(await this.expandSegments(',
    'let a=r.slice(s);t.endsWith("/")&&a.push("");return(await this.expandSegments(',
  ],
  [
    'r.length===0)return[n];let[s,...i]=r',
    'r.length===0)return[n];if(r[0]==="")return(await this.fs.stat(t)).isDirectory?[n+"/"]:[];let[s,...i]=r',
  ],
  // A range such as {1..20000} stopped at 10,000 without a word.
  [
    'function xh(e,t,n,r,s,i=ji){',
    'function xh(e,t,n,r,s,i=ji){if(Math.abs((t-e)/(n||1))>=1e4)throw new $("a {a..b} range has at most 10,000 numbers; use seq","iterations");',
  ],
  // read and mapfile kept each byte of a letter as a character, so such a name was not found.
  before('let D=I=>s?I:I.replace(', `v=${decoded('v')};`),
  ['G(e,l,i+y,f[y]);', `G(e,l,i+y,${decoded('f[y]')});`],
];

/** Bytes were joined one at a time, at 32 times their size, so `cat` ran out of memory well below its limit. */
const BYTES = [
  [
    'let e=y.encode(t),o="";for(let r=0;r<e.length;r++)o+=String.fromCharCode(e[r]);return o',
    'return Buffer.from(t).toString("latin1")',
  ],
  [
    'let e="";for(let o=0;o<t.length;o++)e+=String.fromCharCode(t[o]);return e',
    'return Buffer.from(t).toString("latin1")',
  ],
];

const JQ_AND_SED = [
  // @csv quoted only some strings.
  ['let o=String(s);return o.includes(",")||', 'let o=String(s);return typeof s=="string"||'],
  // \< and \> matched nothing.
  after('function X(i){let e="",t=!1;', String.raw`i=i.replace(/\\./g,c=>/[<>]/.test(c)?"\\b":c);`),
];

const AWK_INPUT = [
  // -v did not set OFS, FS and their like.
  ['try{if(await n("BEGIN execution"', 'try{for(let k in a)j(A,k,a[k]);if(await n("BEGIN execution"'],
  // A separator of one character, such as | or a full stop, was read as a pattern.
  after('function je(e){', 'if(e.length===1&&e!==" ")return O(qe(e));'),
  ['else try{e.fieldSep=O(t)}', 'else try{e.fieldSep=je(t)}'],
  // getline did not count towards FNR.
  after('K(e,a),e.NR++,', 'e.FNR++,'),
  // split() took a longer separator as plain text, and made fields of nothing.
  [
    String.raw`o=k===" "?O("\\s+"):k}}else t.FS===" "&&(o=O("\\s+"));`,
    'o=k}}if(o===" ")r=r.trim();if(o&&typeof o=="string")o=je(o);',
  ],
  before('typeof o=="string"?r.split(o,c+1)', 'r===""?[]:'),
];

const AWK_EXPRESSIONS = [
  // Joining bound less tightly than comparing, so `$1 " " $2 > "x"` was always true.
  ['parseIn(){let t=this.parseConcatenation()', 'parseIn(){let t=this.parseMatch()'],
  ['parseConcatenation(){let t=this.parseMatch()', 'parseConcatenation(){let t=this.parseAddSub()'],
  ['isConcatTerminator();){let n=this.parseMatch()', 'isConcatTerminator();){let n=this.parseAddSub()'],
  ['parseComparison(){let t=this.parseAddSub()', 'parseComparison(){let t=this.parseConcatenation()'],
  [
    'i.EQ,i.NE);){let n=this.advance(),r=this.parseAddSub()',
    'i.EQ,i.NE);){let n=this.advance(),r=this.parseConcatenation()',
  ],
  // Naming an element did not create it, and what was never set did not equal 0.
  before(
    'return ae(e,t.array,n)}async function At',
    'if(!/^(?:ARGV|ENVIRON)$/.test(t.array)&&!xe(e,t.array,n))ye(e,t.array,n,null);e.unset=e.arrays[Y(e,t.array)]?.[n]===null;',
  ),
  after('"binary left evaluation",()=>E(e,t.left)),', 'leftUnset=e.unset,'),
  [
    'if(vt(n))return It(r,s,n);',
    'let zero=(x,{type,name},unset,other)=>x===""&&me(other)&&(type==="variable"?!(name in e.vars):type==="array_access"&&unset)?0:x;' +
      'if(vt(n))return It(zero(r,t.left,leftUnset,s),zero(s,t.right,e.unset,r),n);',
  ],
  // length without brackets was empty, and that of an array was 0.
  after('function se(e,t){switch(t){', 'case"length":return e.line.length;'),
  before(
    'return e.length===0?t.line.length:',
    'let a=e[0]?.type==="variable"&&t.arrays[Y(t,e[0].name)];if(a)return Object.keys(a).length;',
  ),
  // int() rounded a negative number down.
  ['0:Math.floor(F(await n.evalExpr(e[0])))}', '0:Math.trunc(F(await n.evalExpr(e[0])))}'],
  // match() did not fill its array.
  after('let o=O(s).exec(r);', 'if(e[2])Ge(t,e[2].name),o?.forEach((g,i)=>ye(t,e[2].name,String(i),g??""));'),
  // sub() and gsub() took "/" for an empty pattern, and changed $0 in place of an element.
  ['return n.startsWith("/")&&n.endsWith("/")&&(n=n.slice(1,-1)),n}', 'return n}'],
  after('async function Oe(e,t){', 'if(e?.type==="array_access")return[e.array,L(await t.evalExpr(e.key))];'),
  before('if(e==="$0")return t.line;', 'if(Array.isArray(e))return L(ae(t,...e));'),
  before('if(e==="$0")n.line=t,', 'if(Array.isArray(e))return ye(n,...e,t);'),
];

const AWK_NUMBERS = [
  // A fraction became text with all its digits.
  ...['L', 'v'].map((name) => [
    `function ${name}(e){return typeof e=="string"?e:(Number.isInteger(e),String(e))}`,
    `function ${name}(e){return typeof e=="string"?e:Number.isInteger(e)?String(e):ie("%.6g",[e])}`,
  ]),
  // printf took "12ms" for 0, rounded %d down, ignored + and 0 for %f, and cut 1.5e+10 to 1.5e+1.
  after(
    'y=t[A!==void 0?A:r];',
    'if(y!==void 0&&W!=="c")y=W==="s"?v(y):"dixXo".includes(W)?Math.trunc(b(y)):b(y);',
  ),
  after(
    'let g=p.toFixed(N);',
    'if(p>=0&&f.includes("+"))g="+"+g;if(f.includes("0")&&!f.includes("-"))g=g.replace(/\\d/,d=>"0".repeat(Math.max(0,k-g.length))+d);',
  ),
  after('let g=p.toExponential(N)', String.raw`.replace(/(?<=e[+-])\d$/,"0$&")`),
  [
    String.raw`d=d.replace(/\.?0+$/,"")`,
    String.raw`d=d.replace(/\.?0+(?<!e.*)$/i,"").replace(/(?<=e[+-])\d$/i,"0$&")`,
  ],
];

/** What awk cannot do ended in an empty or made-up value. Now it is an error. */
const AWK_ERRORS = [
  [
    'return s?bt(e,s,n):""}',
    "if(!s)throw new Error(`function '${t}()' is not implemented`);return bt(e,s,n)}",
  ],
  after(
    'function j(e,t,n){',
    'if(/^(?:IGNORECASE|FPAT|FIELDWIDTHS|CONVFMT|RS)$/.test(t)&&n!=="\\n")throw new Error(`${t} is not implemented`);',
  ),
  after('function ke(e,t,n){', 'if(t===0&&"/%".includes(n))throw new Error("division by zero");'),
  // A pattern that does not compile matched nothing.
  after('r=qt(r),', 'O(r),'),
];

export const FIXES = [
  ...SHELL,
  ...BYTES,
  ...JQ_AND_SED,
  ...AWK_INPUT,
  ...AWK_EXPRESSIONS,
  ...AWK_NUMBERS,
  ...AWK_ERRORS,
];
