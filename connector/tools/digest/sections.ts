import { ago, duration } from '../../calls/phrases.ts';
import type { Approval, Approvals } from '../../owner/approvals.ts';
import type { Notifications } from '../../owner/notifications.ts';
import type { DigestItem } from '../../owner/views.ts';
import type { Devices } from '../../state/devices.ts';
import type { Machine } from '../machine/machine.ts';
import { pcFindings, type Findings } from '../machine/pc-status.ts';
import type { DigestSection } from './section.ts';

/** An open console reads the digest at every change, and the probes start programs. */
const FRESH_MS = 5000;

const linkTo = ({ id }: Approval): string => `/approvals/${id}`;

export function approvalsSection(approvals: Approvals): DigestSection {
  return {
    name: 'Approvals',
    reuses: 'get_job',
    read({ caller }) {
      const isVisible = ({ connector }: Approval): boolean =>
        caller.kind === 'owner' || connector.id === caller.id;
      const waiting = approvals
        .list()
        .filter(isVisible)
        .map((approval): DigestItem => ({
          state: 'waiting',
          text: `Approval ${approval.id}, ${duration(Date.parse(approval.expiresAt) - Date.now())} left, from ${approval.connector.name}: ${approval.title}`,
          link: linkTo(approval),
        }));
      const running = approvals.decided
        .filter((approval) => isVisible(approval) && approval.decision.job?.state === 'running')
        .map((approval): DigestItem => ({
          state: 'working',
          text: `Approved ${ago(Date.parse(approval.decision.at))} and still running: ${approval.title}`,
          link: linkTo(approval),
        }));
      return [...waiting, ...running];
    },
  };
}

export function pcSection(machine: Machine): DigestSection {
  let last: { at: number; findings: Findings } | undefined;
  return {
    name: 'PC health',
    reuses: 'get_pc_status',
    async read(context) {
      if (!last || Math.abs(Date.now() - last.at) > FRESH_MS)
        last = { at: Date.now(), findings: await pcFindings(machine, context) };
      const { problems, unknown } = last.findings;
      const gaps = unknown.length > 0 ? [`could not be checked: ${unknown.join(', ')}`] : [];
      return [...problems, ...gaps].map((text) => ({
        state: 'wrong',
        text: text.replace(/^./, (first) => first.toUpperCase()),
      }));
    },
  };
}

export function alarmsSection({
  notifications,
  devices,
}: {
  notifications: Notifications;
  devices: Devices;
}): DigestSection {
  return {
    name: 'Notifications',
    reuses: 'read_notifications',
    read: () => [
      ...notifications.unanswered().map(({ message, link }): DigestItem => ({
        state: 'wrong',
        text: message,
        link: link ?? '/activity',
      })),
      ...devices
        .list()
        .filter(({ pushProblem }) => pushProblem !== null)
        .map(({ name, pushProblem }): DigestItem => ({
          state: 'wrong',
          text: `Pushes do not reach ${name}. ${pushProblem}`,
          link: '/access',
        })),
    ],
  };
}
