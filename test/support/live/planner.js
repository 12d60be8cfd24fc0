// A made-up app for the desktop to show.
const DAYS = ['Mon 8', 'Tue 9', 'Wed 10', 'Thu 11', 'Fri 12'];
const EVENTS = [
  [1, 1, 2, 'Plan the week', '#2764e7'],
  [1, 5, 3, 'Label samples', '#12824a'],
  [2, 2, 3, 'Train the model', '#8b46d9'],
  [2, 6, 2, 'Read papers', '#2764e7'],
  [3, 1, 2, 'Check the loss', '#c2540a'],
  [3, 4, 3, 'Write it up', '#12824a'],
  [4, 3, 2, 'Dentist', '#c62f6b'],
  [5, 1, 3, 'Tidy the code', '#2764e7'],
  [5, 6, 2, 'Climbing', '#c2540a'],
];

const event = ([day, hour, hours, name, colour]) =>
  `<p style="grid-area:${hour + 1}/${day}/span ${hours};--c:${colour}"><b>${name}</b>${hour + 8}:00 to ${hour + hours + 8}:00</p>`;

export const PLANNER = `<style>
body{margin:0;height:100vh;display:grid;grid-template:72px 1fr/200px 1fr;font:17px sans-serif;color:#20242c}
nav{grid-row:span 2;background:#f3f5f9;padding:22px 16px;line-height:44px}nav *{display:block;padding:0 14px;border-radius:9px}
nav b{font-size:21px;margin-bottom:12px}nav u{background:#dfe8fd;color:#1d4fb8;text-decoration:none}
header{display:flex;align-items:center;justify-content:space-between;padding:0 26px;font-size:25px}
button{font:17px sans-serif;color:#fff;background:#2764e7;border:0;border-radius:9px;padding:11px 20px}
main{display:grid;grid-template:40px repeat(8,1fr)/repeat(5,1fr);gap:8px 12px;padding:0 26px 20px}
main span{color:#667;border-bottom:1px solid #dde;line-height:36px}
p{margin:0;padding:12px;border-radius:9px;font-size:15px;color:var(--c);background:color-mix(in srgb,var(--c) 12%,#fff)}p b{display:block;margin-bottom:5px;font-size:17px}
</style><nav><b>Planner</b><span>Today</span><u>This week</u><span>Projects</span><span>Notes</span></nav>
<header><b>March</b><button>New event</button></header>
<main>${DAYS.map((day) => `<span>${day}</span>`).join('')}${EVENTS.map(event).join('')}</main>`;
