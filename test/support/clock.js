// Sets the time of day for the built program, which goes on running from there. Timers are not touched.
import { renameSync } from 'node:fs';

const PRELOAD = `
const { readFileSync } = require('node:fs');
const Real = Date;
const now = () => Real.now() + Number(readFileSync(__dirname + '/offset', 'utf8'));
globalThis.Date = new Proxy(Real, {
  get: (_, name) => (name === 'now' ? now : Real[name]),
  construct: (_, args, kind) => Reflect.construct(Real, args.length > 0 ? args : [now()], kind),
});`;

/** Call it before the gateway starts. */
export function withClock(pc) {
  let offset = 0;
  const jump = (ms) => {
    const path = pc.write('../clock/offset.new', String((offset += ms)));
    renameSync(path, path.replace(/\.new$/, ''));
  };
  jump(0);
  pc.env.NODE_OPTIONS = `--require ${JSON.stringify(pc.write('../clock/preload.cjs', PRELOAD))}`;
  return { jump, set: (time) => jump(time - Date.now() - offset) };
}
