import { type Answer, Host } from '../../../cards/host.ts';
import { type Invitation, REPLACED } from '../transports.ts';
import { Ladder } from './ladder.ts';
import { View } from './view.ts';

const isInvitation = (value: unknown): value is Invitation =>
  typeof value === 'object' && value !== null && 'ticket' in value;
const jobOf = ({ text, isError }: Answer): string | undefined =>
  isError ? undefined : /^job (\w+):/.exec(text)?.[1];

const host = new Host('Homeport live desktop');
const view = new View(host.fullScreenButton, () => void call('show_live_view', {}).then(begin));
let invitation: Invitation | undefined;
let ladder: Ladder | undefined;

function call(name: string, args: Record<string, unknown>): Promise<Answer> {
  return host.call(name, args).catch(() => ({ text: 'The PC does not answer.', isError: true, meta: {} }));
}

function onOver(why: string): void {
  [invitation, ladder] = [undefined, undefined];
  view.collapse(why, why === REPLACED);
}

function watchWhileVisible(): void {
  if (invitation && host.isVisible && !ladder) {
    ladder = new Ladder({ host, invitation, view, onOver });
  } else if (!host.isVisible) {
    ladder?.leave();
    ladder = undefined;
  }
}

async function begin(first: Answer): Promise<void> {
  let answer = first;
  // After a takeover, control starts only once the owner has approved it.
  for (let id = jobOf(answer); id; id = jobOf(answer)) {
    view.collapse('Desktop control is waiting for your approval.');
    answer = await call('get_job', { id });
  }
  const { live } = answer.meta;
  if (!isInvitation(live))
    return view.collapse(answer.isError ? answer.text : 'This chat did not pass the live view to its card.');
  ladder?.leave();
  [invitation, ladder] = [live, undefined];
  view.open(live.pcName);
  return watchWhileVisible();
}

host.addEventListener('visibility', watchWhileVisible);
await begin(await host.open());
