// Stands in for the Anthropic and OpenAI APIs. Words in the latest prompt choose the reply: see `planFor`.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const QUESTION = {
  question: 'Which branch?',
  header: 'Branch',
  options: [
    { label: 'main', description: 'The released one' },
    { label: 'next', description: 'The coming one' },
  ],
};

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

function planFor(prompt) {
  const [, how, rest] = /\b(RUN|ESCALATE|TOOL): (.*)/.exec(prompt) ?? [];
  const [, name, input] = (how === 'TOOL' && /^(\S+) (.*)/.exec(rest)) || [];
  return {
    command: how === 'TOOL' ? undefined : rest,
    escalates: how === 'ESCALATE',
    tool: name && { name, input: JSON.parse(input) },
    opens: /\bOPEN\nAttached: (.*)/.exec(prompt)?.[1],
    asks: /\bASK\b/.test(prompt),
    hangs: /\bHANG\b/.test(prompt),
    large: /\bLARGE\b/.test(prompt),
    status: /\bFAIL\b/.test(prompt) ? 400 : /\bUNAUTHORIZED\b/.test(prompt) ? 401 : 200,
  };
}

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

const anthropic = {
  read({ messages, tools, output_config: output }) {
    const since = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const blocks = since.flatMap(({ content }) => (Array.isArray(content) ? content : [{ text: content }]));
    return {
      isAside: !tools?.length || output?.format !== undefined,
      prompt: textOf(blocks),
      results: blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => textOf(content)),
    };
  },
  async reply(send, { model }, plan, usage, pause) {
    const tool =
      plan.tool ??
      (plan.command && { name: 'Bash', input: { command: plan.command } }) ??
      (plan.opens && { name: 'Read', input: { file_path: plan.opens } }) ??
      (plan.asks && { name: 'AskUserQuestion', input: { questions: [{ ...QUESTION, multiSelect: false }] } });
    const counts = {
      input_tokens: usage.input,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: 0,
      output_tokens: 1,
    };
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model, content: [] };
    send('message_start', { message: { ...message, usage: counts } });
    await pause();
    const [block, delta] = tool
      ? [
          { type: 'tool_use', id: newId('toolu'), name: tool.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(tool.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: plan.text },
        ];
    send('content_block_start', { index: 0, content_block: block });
    send('content_block_delta', { index: 0, delta });
    send('content_block_stop', { index: 0 });
    const stop = { stop_reason: tool ? 'tool_use' : 'end_turn' };
    send('message_delta', { delta: stop, usage: { output_tokens: usage.output } });
    send('message_stop');
  },
};

const openai = {
  read({ input, text }) {
    const isOwn = ({ role, type }) => role === 'assistant' || type?.endsWith('_call');
    const since = input.slice(input.findLastIndex(isOwn) + 1);
    return {
      isAside: text?.format !== undefined,
      prompt: textOf(since.findLast(({ role }) => role === 'user')?.content),
      results: since.filter(({ type }) => type?.endsWith('_output')).map(({ output }) => textOf(output)),
    };
  },
  async reply(send, _request, plan, usage, pause) {
    const escalation = plan.escalates && {
      sandbox_permissions: 'require_escalated',
      justification: 'Needed',
    };
    const tool =
      plan.tool ??
      (plan.command && { name: 'exec_command', input: { cmd: plan.command, ...escalation } }) ??
      (plan.asks && { name: 'request_user_input', input: { questions: [{ id: 'branch', ...QUESTION }] } });
    const id = newId('resp');
    send('response.created', { response: { id } });
    await pause();
    const item = tool
      ? {
          type: 'function_call',
          call_id: newId('call'),
          // An MCP tool is written NAMESPACE.NAME.
          ...(tool.name.includes('.') && { namespace: tool.name.split('.')[0] }),
          name: tool.name.split('.').at(-1),
          arguments: JSON.stringify(tool.input),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: plan.text }] };
    send('response.output_item.done', { item: { id: newId('item'), ...item } });
    const input = usage.input + usage.cacheRead;
    const counts = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: usage.cacheRead },
      output_tokens: usage.output,
      total_tokens: input + usage.output,
    };
    send('response.completed', { response: { id, usage: counts } });
  },
};

const APIS = { '/v1/messages': ['claude', anthropic], '/v1/responses': ['codex', openai] };

/** Listens on a Unix socket. `served` holds the usage of each finished reply, apart from titles. */
export async function startModel(socketPath) {
  const events = new EventEmitter().setMaxListeners(0);
  const model = { requests: [], prompts: [], results: [], served: [], release: () => events.emit('release') };
  const server = createServer(async (request, response) => {
    const [agent, api] = APIS[request.url.split('?')[0]] ?? [];
    const body = await json(request).catch(() => undefined);
    if (!api || !body) return response.writeHead(404).end('{}');
    const { isAside, prompt, results } = api.read(body);
    const plan = { ...planFor(isAside ? '' : prompt), text: isAside ? '{"title":"A title"}' : 'Done.' };
    if (!isAside) {
      model.requests.push(body);
      model.prompts.push(prompt);
      model.results.push(...results);
    }
    if (plan.status !== 200) {
      const type = plan.status === 401 ? 'authentication_error' : 'invalid_request_error';
      response.writeHead(plan.status, { 'content-type': 'application/json', 'x-should-retry': 'false' });
      return response.end(JSON.stringify({ type: 'error', error: { type, message: 'The mock says no' } }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (type, data) =>
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    const turn = model.served.length;
    const usage = { input: 11 + turn, cacheRead: plan.large ? 200_000 : 1000 + turn, output: 7 + turn };
    await api.reply(send, body, plan, usage, () => plan.hangs && once(events, 'release'));
    if (!isAside && !response.destroyed) model.served.push({ agent, ...usage });
    return response.end();
  });
  await once(server.listen(socketPath), 'listening');
  return Object.assign(model, { close: () => server.close().closeAllConnections() });
}
