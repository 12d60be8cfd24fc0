import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { AGENT_NAMES, type Agent } from '../../../../tools/agents/session.ts';
import { useLink, useRead } from '../../link/hooks.ts';
import { Field, Segments, Select } from '../../parts/fields.tsx';
import { FormSheet } from '../../parts/sheet.tsx';
import { go } from '../../shell/place.ts';
import { accepted } from './delivery.ts';

const AGENTS = [
  ['claude', AGENT_NAMES.claude],
  ['codex', AGENT_NAMES.codex],
] as const;

export function StartSheet({ onClose }: { onClose: () => void }): VNode {
  const link = useLink();
  const projects = useRead('list_projects', {}, { on: [] }).data?.projects ?? [];
  const [agent, setAgent] = useState<Agent>('claude');
  const [chosen, setChosen] = useState<string>();
  const [typed, setTyped] = useState('');
  const [message, setMessage] = useState('');
  const project = chosen ?? (typed ? '' : (projects[0]?.path ?? ''));
  const start = async (): Promise<void> => {
    const { id } = accepted(
      await link.call('start_agent_session', { agent, cwd: project || typed.trim(), message }),
    );
    if (id) go(`/sessions/${id}`);
  };
  return (
    <FormSheet title="New session" verb="Start" act={start} onClose={onClose}>
      <Segments label="Agent" options={AGENTS} value={agent} onChange={setAgent} />
      {projects.length > 0 && (
        <Select
          label="Project"
          value={project}
          onChange={setChosen}
          options={[
            ...projects.map(({ path, name }) => [path, `${name} (${path})`] as const),
            ['', 'Another folder…'],
          ]}
        />
      )}
      {!project && (
        <Field
          label="Folder"
          kind="exact"
          required
          placeholder="~/projects/site"
          value={typed}
          onChange={setTyped}
        />
      )}
      <Field label="What should it do?" kind="paragraph" required value={message} onChange={setMessage} />
    </FormSheet>
  );
}
