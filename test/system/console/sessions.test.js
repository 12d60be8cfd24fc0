import { appendFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { ClaudeTranscript } from '../../support/agents/transcripts.js';
import { startWithControl } from '../../support/approvals.js';
import { keepScreenshot, launchBrowser } from '../../support/browser.js';
import { pairedConsole, PHONE } from '../../support/console/page.js';

let pc, browser, phone, long;

const titled = (title) => new ClaudeTranscript(pc.home, {}).title(title);

beforeAll(async () => {
  pc = await startWithControl({ scopes: ['pc.observe', 'pc.control', 'pc.notify'] });
  long = titled('A long one');
  for (let turn = 1; turn <= 50; turn++)
    long.user(turn === 10 ? 'A narwhal?' : `Question ${turn}.`).reply(`Answer ${turn}.`);
  long.save();
  titled('A short one').turn('Where is the walrus?', 'On the ice.').save();
  browser = await launchBrowser(pc.env);
  phone = await pairedConsole(browser, pc, PHONE);
});
afterEach(() => expect(phone.faults).toEqual([]));
afterAll(() => browser?.close());

const topOf = async (words) =>
  Math.round((await phone.page.getByRole('log').getByText(words, { exact: true }).boundingBox()).y);

it('finds a session by what was said, renames it and archives it', async () => {
  await phone.tab('Sessions');
  await phone.field('Search all sessions').fill('walrus');
  await phone.sees('Where is the walrus?');
  expect(await phone.link('A long one').count()).toBe(0);
  await phone.link('A short one').click();
  await phone.button('Details and actions').click();
  await phone.button('Rename').click();
  await phone.field('Name').fill('arctic');
  await phone.button('Save').click();
  await phone.page.getByRole('heading', { name: 'arctic', level: 1 }).waitFor();
  await phone.button('Details and actions').click();
  await phone.button('Archive').click();
  await phone.link('Back').click();
  await phone.field('Search all sessions').fill('');
  await phone.link('A long one').waitFor();
  await phone.link('arctic').waitFor({ state: 'detached' });
  await phone.button('Archived sessions').click();
  await phone.link('arctic').waitFor();
});

it('opens at the end and follows the work, but holds still for someone who reads further up', async () => {
  await phone.go(`/sessions/${long.id}`);
  await phone.sees('Answer 50.');
  long.user('One more.').call('Bash', { command: 'npm test' }).save().open('busy');
  await phone.sees('Bash npm test, running');
  await phone.button('Stop the turn').waitFor();
  long.result('', { failed: true }).reply('It **fails**.').save().open('idle');
  await phone.sees('Bash npm test, failed');
  await phone.sees('It fails.');
  expect(await topOf('It fails.')).toBeLessThan(PHONE.viewport.height - 60);

  await phone.button('Show earlier').scrollIntoViewIfNeeded();
  const before = await topOf('Answer 34.');
  await phone.button('Show earlier').click();
  await phone.sees('Answer 20.');
  long.user('And another.').save();
  await phone.sees('And another.');
  expect(Math.abs((await topOf('Answer 34.')) - before)).toBeLessThanOrEqual(1);
  await phone.button('Go to the latest').click();
  expect(await topOf('And another.')).toBeLessThan(PHONE.viewport.height);
});

it('opens a search hit where it stands, and pages on from there to the end', async () => {
  await phone.go('/sessions');
  await phone.field('Search all sessions').fill('narwhal');
  await phone.link('A narwhal?').click();
  expect(await phone.page.locator('.found').innerText()).toContain('A narwhal?');
  const before = await topOf('A narwhal?');
  expect(before).toBeGreaterThan(60);
  expect(before).toBeLessThan(PHONE.viewport.height - 60);
  await phone.button('Show later').click();
  await phone.sees('Answer 35.');
  await phone.button('Show later').click();
  await phone.sees('And another.');
  long.reply('Live again.').save();
  await phone.sees('Live again.');
  expect(await phone.page.locator('.entries > *').count()).toBe(105);
});

it('says so when the open session can no longer be read', async () => {
  await pc.json('folders', 'remove', '~');
  await phone.sees('This may be out of date');
  await keepScreenshot(phone.page, 'outdated');
  await pc.json('folders', 'add', '~');
  await phone.page.getByText('This may be out of date').waitFor({ state: 'detached' });
});

it('creates a watch, shows its event and removes it', async () => {
  const log = pc.write('build.log', '');
  await phone.go('/watches');
  await phone.button('New watch').click();
  await phone.button(/^Log/).click();
  await phone.page.locator('input[name=path]').fill('~/build.log');
  await phone.page.locator('input[name=pattern]').fill('(unclosed');
  await phone.button('Start watching').click();
  expect(await phone.page.getByRole('alert').innerText()).toMatch(/pattern/i);
  await phone.page.locator('input[name=pattern]').fill('error');
  await phone.field('Minutes of silence until it is quiet').fill('7,5');
  await phone.button('Start watching').click();
  await phone.sees('no event yet');
  appendFileSync(log, 'error: no space left\n');
  await phone.link('error: no space left').click();
  await keepScreenshot(phone.page, 'watch');
  await phone.button('Remove this watch').click();
  await phone.button('Remove').click();
  await phone.sees('Nothing is watched');
  expect(await pc.json('watches')).toEqual([]);
});

it('shows hostile text as text on every screen, and fetches nothing for it', async () => {
  const { origin } = new URL(phone.page.url());
  const elsewhere = `${pc.origin}/bait`;
  const markup = `<img src=${elsewhere} onerror=ran=1>`;
  const markdown = [
    markup,
    '<script>ran=1</script><style>*{display:none}</style>',
    `<iframe src="${elsewhere}"></iframe> <form action="${elsewhere}"><input autofocus onfocus="ran=1"></form>`,
    `![chart](${elsewhere}) ![own](/bait.png) [a](javascript:ran=1) [b](data:text/html,x) [c](${origin}/#/approvals)`,
    `[bank.example](${elsewhere}) [d][e] <javascript:ran=1>`,
    '[e]: JaVaScRiPt:ran=1',
    `| ${markup} |\n|-|\n| x |`,
    `\`\`\`"><svg onload=ran=1>\n${markup}\n\`\`\``,
  ].join('\n\n');
  const session = titled(markup).user(markup).call(markup, { command: markup });
  session.reply('> '.repeat(9000)).reply(markdown).save();
  const chat = await pc.connect(['pc.observe', 'pc.control', 'pc.notify'], '<img src=/bait>');
  await chat.call('notify_user', { message: markup });
  await chat.call('create_status_watch', { type: 'file', path: '~/build.log', name: markup });
  await pc.ask('run_command', { command: markup }, chat);

  for (const place of [
    '/',
    '/approvals',
    '/activity',
    '/activity/audit',
    '/access',
    '/watches',
    '/sessions',
    `/sessions/${session.id}`,
  ]) {
    await phone.go(place);
    await phone.page.reload();
    await phone.sees('<img src=');
    expect(
      await phone.page.locator('main').locator('img, script, style, iframe, form, [onload]').count(),
    ).toBe(0);
    expect(await phone.page.evaluate(() => window.ran)).toBeUndefined();
  }
  await phone.sees('<script>ran=1</script>');
  await keepScreenshot(phone.page, 'hostile');
  const links = await phone.page.locator('.markdown a').evaluateAll((all) => all.map(({ href }) => href));
  expect(links.filter((href) => !href.startsWith(elsewhere))).toEqual([]);
  await phone.sees(`bank.example (${new URL(elsewhere).host})`);
  expect(phone.requested.filter((url) => url.includes('bait') || !url.startsWith(origin))).toEqual([]);
});
