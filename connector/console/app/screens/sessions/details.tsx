import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { SessionRow } from '../../../../tools/agents/reading/data.ts';
import { AGENT_NAMES } from '../../../../tools/agents/session.ts';
import { useLink } from '../../link/hooks.ts';
import { useAction } from '../../parts/action.ts';
import { Field } from '../../parts/fields.tsx';
import { dotted, Facts, Row, Rows, Section } from '../../parts/list.tsx';
import { Failure } from '../../parts/notice.tsx';
import { FormSheet, Sheet } from '../../parts/sheet.tsx';
import { fullTime, since } from '../../parts/time.ts';
import { contextOf, statusOf } from './status.ts';

interface Props {
  session: SessionRow;
  onFork: () => void;
  onChanged: () => Promise<void>;
  onClose: () => void;
}

export function DetailsSheet({ session, onFork, onChanged, onClose }: Props): VNode {
  const { id, name, agent, model, project, branch, archived, tasks, state } = session;
  const link = useLink();
  const { failure, run } = useAction();
  const [alias, setAlias] = useState<string>();
  const andClose = (work: () => Promise<unknown>) => (): void =>
    run(() => work().then(onChanged).then(onClose));
  if (alias !== undefined) {
    return (
      <FormSheet
        title="Rename"
        verb="Save"
        act={() => link.reply('name_agent_session', { id, alias: alias.trim() }).then(onChanged)}
        onClose={onClose}
      >
        <Field
          label="Name"
          placeholder={session.title}
          hint="Chats can use it too. Leave it empty for the session’s own title."
          value={alias}
          onChange={setAlias}
        />
      </FormSheet>
    );
  }
  const facts = {
    Status: statusOf(session).name,
    Agent: dotted(AGENT_NAMES[agent], model),
    Project: dotted(project, branch),
    Context: contextOf(session),
    'Last active': fullTime(session.lastActivity),
    Id: id,
  };
  return (
    <Sheet title={name} onClose={onClose}>
      <div class="card padded">
        <Facts of={facts} />
      </div>
      {tasks.length > 0 && (
        <Section title="In the background">
          <Rows>
            {tasks.map((task) => (
              <Row
                key={task.id}
                icon={task.kind === 'command' ? 'terminal' : 'branch'}
                title={task.description}
                detail={`Started ${since(task.startedAt, link.now())}`}
              />
            ))}
          </Rows>
        </Section>
      )}
      <Rows>
        {(state === 'working' || state === 'waiting') && (
          <Row
            icon="stop"
            tone="bad"
            title="Stop the turn"
            onClick={andClose(() => link.reply('interrupt_agent_session', { id }))}
          />
        )}
        <Row
          icon="branch"
          tone="accent"
          title="Fork"
          detail="Your next message goes to a copy"
          onClick={() => {
            onClose();
            onFork();
          }}
        />
        <Row icon="pencil" tone="accent" title="Rename" onClick={() => setAlias(session.alias ?? '')} />
        <Row
          icon="archive"
          tone="accent"
          title={archived ? 'Take out of the archive' : 'Archive'}
          onClick={andClose(() => link.reply('archive_agent_session', { id, archived: !archived }))}
        />
      </Rows>
      <Failure cause={failure} />
    </Sheet>
  );
}
