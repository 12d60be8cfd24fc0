import type { VNode } from 'preact';
import { duration } from '../../../../calls/phrases.ts';
import type { Approval } from '../../../../owner/approvals.ts';
import type { Decision } from '../../../../owner/views.ts';
import { useNow } from '../../link/hooks.ts';
import type { IconName, Tone } from '../../parts/icon.tsx';
import { dotted, Row } from '../../parts/list.tsx';
import { since } from '../../parts/time.ts';

/** A turn that the owner started asks in the owner's name. */
export const askerOf = ({ connector }: Approval): string =>
  connector.id === 'owner' ? 'Your agent' : connector.name;

export function iconOf({ tool, questions }: Approval): IconName {
  if (questions?.length) return 'question';
  return tool === 'run_command' ? 'terminal' : tool === 'write_file' ? 'file' : 'shield';
}

/** `9:41`, or in words when it is more than an hour. */
export function timeLeft(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return seconds >= 3600
    ? duration(ms)
    : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export function endingOf({ verdict, job, answers }: Decision): { name: string; icon: IconName; tone: Tone } {
  if (verdict === 'rejected') return { name: 'Rejected', icon: 'ban', tone: 'plain' };
  if (verdict === 'expired') return { name: 'Expired', icon: 'clock', tone: 'plain' };
  if (verdict === 'withdrawn') return { name: 'Withdrawn', icon: 'close', tone: 'plain' };
  if (job?.state === 'running') return { name: 'Running', icon: 'pulse', tone: 'accent' };
  if (job?.state === 'failed') return { name: 'Failed', icon: 'alert', tone: 'bad' };
  return {
    name: job ? 'Finished' : answers.length > 0 ? 'Answered' : 'Approved',
    icon: 'check',
    tone: 'good',
  };
}

/** Every command has the same kind of title, so its first line tells them apart better. */
const headline = ({ tool, title, detail }: Approval): string =>
  tool === 'run_command' ? detail.trimStart().slice(0, 200) : title;

export function WaitingRow({ approval }: { approval: Approval }): VNode {
  const left = timeLeft(Date.parse(approval.expiresAt) - useNow(1000));
  return (
    <Row
      icon={iconOf(approval)}
      tone="warn"
      title={headline(approval)}
      detail={dotted(askerOf(approval), `${left} left`)}
      href={`#/approvals/${approval.id}`}
    />
  );
}

export function DecidedRow({ approval, decision }: { approval: Approval; decision: Decision }): VNode {
  const { name, icon, tone } = endingOf(decision);
  const detail = dotted(name, askerOf(approval), since(decision.at, useNow(30_000)));
  return (
    <Row
      icon={icon}
      tone={tone}
      title={headline(approval)}
      detail={detail}
      href={`#/approvals/${approval.id}`}
    />
  );
}
