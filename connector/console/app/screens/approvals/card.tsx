import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { count } from '../../../../calls/phrases.ts';
import type { Approval } from '../../../../owner/approvals.ts';
import type { Decision } from '../../../../owner/views.ts';
import { useLink, useNow } from '../../link/hooks.ts';
import { useValue } from '../../link/observable.ts';
import { useAction } from '../../parts/action.ts';
import { Button } from '../../parts/button.tsx';
import { Tile } from '../../parts/icon.tsx';
import { dotted, Facts, Pill } from '../../parts/list.tsx';
import { Failure, Notice } from '../../parts/notice.tsx';
import { clockTime } from '../../parts/time.ts';
import { Exact } from './exact.tsx';
import { Questions } from './questions.tsx';
import { askerOf, endingOf, iconOf, timeLeft } from './rows.tsx';

interface Props {
  approval: Approval;
  isWaiting: boolean;
  decision: Decision | undefined;
  othersWaiting: number;
  onDecided: () => Promise<unknown>;
  onNext: () => void;
}

/** A tap that was meant for what was here a moment ago must decide nothing. */
const ARMING_MS = 700;

function Countdown({ until }: { until: string }): VNode {
  const left = Date.parse(until) - useNow(1000);
  return (
    <span role="timer">
      <Pill tone={left < 60_000 ? 'bad' : 'warn'}>{timeLeft(left)} left</Pill>
    </span>
  );
}

function Outcome({ decision }: { decision: Decision }): VNode {
  const { verdict, by, at, answers, job } = decision;
  const { icon, tone } = endingOf(decision);
  const what = {
    approved: 'Approved',
    rejected: 'Rejected',
    expired: 'Nobody answered in time',
    withdrawn: 'Withdrawn',
  }[verdict];
  const where = by && (by === 'owner' ? ' at the PC' : ` on ${by}`);
  const result =
    job && { running: 'It is running.', done: 'It has finished.', failed: 'It failed.' }[job.state];
  return (
    <>
      <Notice icon={icon} tone={tone} title={dotted(what + (where ?? ''), clockTime(at))}>
        {verdict === 'approved' ? (result ?? answers.join('; ')) : 'Nothing was done.'}
      </Notice>
      {job?.text && <pre class="output">{job.text}</pre>}
    </>
  );
}

/** The buttons come after all that they decide on, and nothing above them ever changes its height. */
export function Card({ approval, isWaiting, decision, othersWaiting, onDecided, onNext }: Props): VNode {
  const { id, connector, title, detail, reason, questions = [] } = approval;
  const link = useLink();
  const isOnline = useValue(link.connection) === 'online';
  const [isArmed, setArmed] = useState(false);
  const [answers, setAnswers] = useState(questions.map(() => ''));
  const [isYes, setYes] = useState(false);
  const { busy, failure, run } = useAction();
  const isOpen = isWaiting && !decision;
  useEffect(() => {
    setArmed(false);
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, [isOpen]);
  const decide = (yes: boolean): void =>
    run(async () => {
      setYes(yes);
      await (yes ? link.reply('approve', { id, answers }) : link.reply('reject', { id }));
      await onDecided();
    });
  const ending = decision && endingOf(decision);
  const isDiff = approval.tool === 'write_file';
  const isSaidElsewhere = detail === title || detail === questions.map(({ question }) => question).join('\n');
  const exact = useMemo(() => !isSaidElsewhere && <Exact text={detail} isDiff={isDiff} />, [detail]);

  return (
    <article class="card approval stack" aria-label={`Request ${id}`}>
      <header>
        <Tile icon={iconOf(approval)} tone="accent" />
        <p>
          <b>{askerOf(approval)}</b> asks
        </p>
        <span class="state">
          {isOpen ? (
            <Countdown until={approval.expiresAt} />
          ) : (
            <Pill tone={ending?.tone}>{ending?.name ?? 'Over'}</Pill>
          )}
        </span>
      </header>
      <h2>{title}</h2>
      {exact}
      {questions.length > 0 && <Questions questions={questions} disabled={!isOpen} onChange={setAnswers} />}
      <Facts
        of={{
          'Held because': reason,
          'Asked by': `${askerOf(approval)} (${connector.id})`,
          Request: dotted(id, clockTime(approval.askedAt)),
        }}
      />
      {isOpen ? (
        <div class="buttons">
          <Button
            tone="bad"
            busy={busy && !isYes}
            disabled={!isArmed || !isOnline}
            onClick={() => decide(false)}
          >
            {questions.length > 0 ? 'Decline' : 'Reject'}
          </Button>
          <Button
            filled
            icon="lock"
            busy={busy && isYes}
            disabled={!isArmed || !isOnline || answers.includes('')}
            onClick={() => decide(true)}
          >
            {questions.length > 0 ? 'Answer' : 'Approve'}
          </Button>
        </div>
      ) : (
        <Button key="next" tone="accent" disabled={!isArmed} onClick={onNext}>
          {othersWaiting > 0 ? `Next: ${count(othersWaiting, 'request waits', 'requests wait')}` : 'Done'}
        </Button>
      )}
      {isOpen && <Failure cause={failure} />}
      <div class="stack outcome" role="status">
        {decision && <Outcome decision={decision} />}
        {!decision && !isWaiting && isArmed && (
          <Notice icon="clock" tone="plain">
            It no longer waits. The audit log says what came of it.
          </Notice>
        )}
      </div>
    </article>
  );
}
