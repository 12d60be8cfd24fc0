// The Sessions screen with the real Claude Code, against the mock model.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { startRig } from '../../support/agents/rig.js';
import { ClaudeTranscript } from '../../support/agents/transcripts.js';
import { keepScreenshot, launchBrowser, seriousFindings } from '../../support/browser.js';
import { pairedConsole, PHONE } from '../../support/console/page.js';
import { until } from '../../support/homeport.js';

let pc, browser, phone;

beforeAll(async () => {
  pc = await startRig();
  pc.project('site');
  browser = await launchBrowser({ HOME: pc.home, PATH: process.env.PATH });
  const { code } = await pc.json('console', '--local');
  phone = await pairedConsole(browser, pc, PHONE, { link: `${pc.consoleUrl}/#/pair/${code}` });
});
afterEach(() => expect(phone.faults).toEqual([]));
afterAll(() => Promise.all([browser?.close(), pc?.close()]));

const prompt = (words) => until(() => pc.model.prompts.find((each) => each.includes(words)), 60_000);
const turnEnds = () =>
  phone.page
    .locator('header')
    .getByText(/^(?:Closed|Idle)/)
    .waitFor();

async function reply(message) {
  await phone.field('Message').fill(message);
  await phone.button('Send').click();
  return prompt(message);
}

it('starts a session in a folder and opens it', async () => {
  await phone.tab('Sessions');
  await phone.button('New session').click();
  await phone.field('Folder').fill('~/site');
  await phone.field('What should it do?').fill('Tidy the readme.');
  await phone.button('Start').click();
  await phone.sees('Done.');
  await phone.sees('Tidy the readme.');
  await turnEnds();
});

it('replies with a document, and keeps the draft when the passkey fails', async () => {
  const buffer = Buffer.from('A line of notes.\n'.repeat(10_000));
  const choosing = phone.page.waitForEvent('filechooser');
  await phone.button('Attach a photo or document').click();
  await (await choosing).setFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer });
  await phone.field('Message').fill('Read this.');
  await phone.recognises(false);
  await phone.button('Send').click();
  await phone.sees('so nothing was done');
  await keepScreenshot(phone.page, 'attaching');
  expect(await seriousFindings(phone.page)).toEqual([]);

  await phone.recognises(true);
  await phone.button('Send').click();
  const [path] = /\/\S+notes\.txt/.exec(await prompt('Read this.'));
  expect(readFileSync(path).equals(buffer)).toBe(true);
  await expect.poll(() => phone.field('Message').inputValue(), { timeout: 30_000 }).toBe('');
  await turnEnds();
});

it('sends a photo of several megabytes that the agent can look at', async () => {
  const raw = { width: 4032, height: 3024, channels: 3 };
  const buffer = await sharp(randomBytes(raw.width * raw.height * 3), { raw })
    .jpeg({ quality: 30 })
    .toBuffer();
  const photo = { name: 'IMG 0042.JPG', mimeType: 'image/jpeg', buffer };
  const picker = phone.page.locator('input[type=file]');
  await picker.setInputFiles([
    photo,
    ...[1, 2, 3, 4, 5].map((n) => ({ ...photo, name: `${n}.jpg`, buffer: Buffer.from('x') })),
  ]);
  await phone.field('Message').fill('OPEN');
  await phone.button('Send').click();
  await phone.sees('A message takes 5 files');
  for (let n = 1; n <= 5; n++) await phone.button(new RegExp(`^Remove: ${n}`)).click();
  await phone.button('Send').click();
  const [path] = /\/\S+IMG_0042\.JPG/.exec(await prompt('IMG_0042'));
  expect(readFileSync(path).equals(buffer)).toBe(true);
  await phone.button(/^Remove/).waitFor({ state: 'detached' });
  await until(() => JSON.stringify(pc.model.requests.at(-1).messages).includes('"type":"image"'), 60_000);
  await turnEnds();
  await keepScreenshot(phone.page, 'photo');
});

it('stops a turn', async () => {
  await reply('HANG on.');
  await phone.button('Stop the turn').click();
  await turnEnds();
  await phone.sees('Interrupted');
  pc.model.release();
});

it('sends a message to a fork, and moves to it', async () => {
  const original = phone.page.url();
  await phone.button('Details and actions').click();
  await phone.button(/^Fork/).click();
  await reply('Try another way.');
  await phone.page.waitForURL((url) => url.href !== original);
  await phone.page.getByRole('log').getByText('Try another way.').waitFor();
  await turnEnds();
});

it("answers an agent's question by one of its options", async () => {
  await reply('ASK me.');
  await phone.button('Open approvals').click();
  await phone.sees('The coming one');
  expect(await phone.button('Answer').isDisabled()).toBe(true);
  await phone.page.getByRole('radio', { name: 'next' }).check();
  await phone.button('Answer').click({ trial: true });
  await keepScreenshot(phone.page, 'question');
  expect(await seriousFindings(phone.page)).toEqual([]);
  await phone.button('Answer').click();
  expect(
    await until(() => pc.model.results.find((result) => result.includes('Which branch?')), 60_000),
  ).toContain('next');
});

it('warns before it sends to a large session whose cache has lapsed, and sends when told to', async () => {
  const old = new ClaudeTranscript(pc.home, { cwd: pc.project('old'), time: Date.now() - 86_400_000 });
  old.turn('Read it all.', 'Read.', { usage: { cache_read_input_tokens: 190_000 } }).save();
  await phone.go(`/sessions/${old.id}`);
  await phone.sees('Read it all.');
  await phone.field('Message').fill('Once more.');
  await phone.button('Send').click();
  await phone.sees('its cache lapsed');
  expect(pc.model.prompts.join()).not.toContain('Once more.');
  await phone.button('Send anyway').click();
  await prompt('Once more.');
});
