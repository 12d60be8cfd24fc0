import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { SCOPE_TERMS, SCOPES } from '../../../../../policy/scopes.ts';
import type { ConnectorView } from '../../../../owner/views.ts';
import { useLink, useNow } from '../../link/hooks.ts';
import { useConnectors } from '../../link/shared-reads.ts';
import { useAction } from '../../parts/action.ts';
import { Button, SwitchRow } from '../../parts/button.tsx';
import { OneTimeCode } from '../../parts/copy.tsx';
import { ItemSheet } from '../../parts/item-sheet.tsx';
import { dotted, Facts, Pill, Row, Rows, Section, type RowContent } from '../../parts/list.tsx';
import { Failure } from '../../parts/notice.tsx';
import { Sheet } from '../../parts/sheet.tsx';
import { fullTime, since } from '../../parts/time.ts';

const KIND_NAMES = { oauth: 'Signed in', token: 'Token' };

function Right({
  on,
  change,
  detail,
  title,
}: RowContent & { on: boolean; change: () => Promise<unknown> }): VNode {
  const { refresh } = useConnectors();
  const { busy, failure, run } = useAction();
  return (
    <>
      <SwitchRow
        title={title}
        detail={detail}
        on={on}
        busy={busy}
        onToggle={() => run(() => change().then(refresh))}
      />
      {failure && (
        <li class="padded">
          <Failure cause={failure} />
        </li>
      )}
    </>
  );
}

function ConnectorSheet({ id, name, kind, scopes, asks, createdAt, lastCallAt }: ConnectorView): VNode {
  const link = useLink();
  const { refresh } = useConnectors();
  const removal = {
    verb: 'Revoke',
    offer: 'Revoke access',
    consequence:
      'Its next call fails and its work in flight ends. To come back, it needs your consent again.',
    act: () => link.reply('revoke_connector', { id }).then(refresh),
  };
  return (
    <ItemSheet name={name} list="/access" removal={removal}>
      <Section title="It may" note="Turning one on needs your passkey. Turning it off takes effect at once.">
        <Rows>
          {SCOPES.map((scope) => (
            <Right
              key={scope}
              title={SCOPE_TERMS[scope].title}
              detail={SCOPE_TERMS[scope].consequence}
              on={scopes.includes(scope)}
              change={() => link.reply(scopes.includes(scope) ? 'deny_scope' : 'allow_scope', { id, scope })}
            />
          ))}
        </Rows>
      </Section>
      {scopes.includes('pc.control') && (
        <Rows>
          <Right
            title="Ask before every action"
            detail="When off, only destructive actions wait for you. Any other command runs as you at once, and can read or send whatever you can."
            on={asks === 'always'}
            change={() =>
              link.reply('set_asking', { id, when: asks === 'always' ? 'destructive' : 'always' })
            }
          />
        </Rows>
      )}
      <div class="card padded">
        <Facts
          of={{
            'Last call': lastCallAt ? fullTime(lastCallAt) : 'Never',
            Added: fullTime(createdAt),
            Id: dotted(id, KIND_NAMES[kind]),
          }}
        />
      </div>
    </ItemSheet>
  );
}

export function Connectors({
  connectors,
  openId,
}: {
  connectors: ConnectorView[];
  openId: string | undefined;
}): VNode {
  const link = useLink();
  const now = useNow(30_000);
  const { busy, failure, run } = useAction();
  const [issued, setIssued] = useState<{ code: string; terms: string }>();
  const issue = async (): Promise<void> => {
    const { data, text } = await link.reply('create_pairing_code', {});
    setIssued(data && { code: data.code, terms: text });
  };
  const opened = connectors.find(({ id }) => id === openId);
  return (
    <Section
      title="Connectors"
      aside={
        <Button small tone="accent" icon="plus" busy={busy} onClick={() => run(issue)}>
          Pairing code
        </Button>
      }
    >
      <div class="stack">
        <Failure cause={failure} />
        <Rows>
          {connectors.length === 0 && (
            <Row
              icon="plug"
              title="No chat has access"
              detail="Add this PC as a connector in ChatGPT or claude.ai. Its consent page asks for a pairing code."
            />
          )}
          {connectors.map(({ id, name, scopes, lastCallAt }) => (
            <Row
              key={id}
              icon="plug"
              tone="accent"
              title={name}
              href={`#/access/${id}`}
              detail={
                <>
                  {lastCallAt ? `Last used ${since(lastCallAt, now)}` : 'Never used'}
                  <span class="pills">
                    {scopes.map((scope) => (
                      <Pill key={scope} tone={SCOPE_TERMS[scope].ticked ? 'plain' : 'warn'}>
                        {scope.replace('pc.', '')}
                      </Pill>
                    ))}
                  </span>
                </>
              }
            />
          ))}
        </Rows>
      </div>
      {opened && <ConnectorSheet {...opened} />}
      {issued && (
        <Sheet title="Pair a connector" onClose={() => setIssued(undefined)}>
          <OneTimeCode code={issued.code} />
          <p class="soft">
            Type it on the consent page that the chat opens, and never into the chat itself. {issued.terms}
          </p>
        </Sheet>
      )}
    </Section>
  );
}
