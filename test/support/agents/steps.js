// What the tests of talking do again and again, as a connector and as the owner.
import { callGateway } from '../../../connector/control/client.ts';
import { until } from '../homeport.js';

export const idIn = ({ text }) => {
  const [, id] = / as ([\w-]{36})/.exec(text) ?? [];
  if (!id) throw new Error(`No new session in: ${text}`);
  return id;
};

export function stepsOn(pc) {
  const asOwner = async (tool, args = {}) => {
    const { text, isError, data } = await callGateway(pc.state, tool, args);
    if (isError) throw new Error(text);
    return data;
  };
  const rows = async () => (await asOwner('list_agent_sessions', { limit: 100 })).sessions;
  const steps = {
    asOwner,
    send: (id, message, more) => pc.call('send_agent_message', { id, message, ...more }),
    start: async (agent, cwd, message) => idIn(await pc.call('start_agent_session', { agent, cwd, message })),
    /** The session's row, once it is in this state. */
    reaches: (id, state) =>
      until(async () => (await rows()).find((row) => row.id === id && row.state === state), 40_000),
    /** The id of the session in a project that has just one. */
    idOf: async (project) =>
      (await until(async () => (await rows()).find((row) => row.projectName === project))).id,
    texts: async (id) => (await asOwner('read_agent_session', { id })).entries.map(({ text }) => text),
    approval: () => until(async () => (await asOwner('list_approvals'))[0], 40_000),
    heard: (words) => until(() => pc.model.prompts.find((prompt) => prompt.includes(words)), 40_000),
    running: async (pattern) => (await pc.processes()).filter((line) => pattern.test(line)),
  };
  return steps;
}
