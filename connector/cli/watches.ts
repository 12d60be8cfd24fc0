import { InvalidArgumentError, Option, type Command } from 'commander';
import { Refusal } from '../../policy/refusal.ts';
import { columns } from '../calls/phrases.ts';
import type { WatchField, WatchForm } from '../tools/watches/view.ts';
import { addDataCommand } from './command.ts';
import { fromHere } from './folders.ts';
import { print } from './output.ts';
import { runAndPrint, type JsonOption } from './owner-call.ts';

const loadForms = async (): Promise<WatchForm[]> => (await import('../tools/watches/forms.ts')).watchForms();

function toNumber(typed: string): number {
  if (/^\d*\.?\d+$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError('It must be a number, such as 5 or 0.5.');
}

function optionOf({ name, about, kind, choices, initial }: WatchField): Option {
  const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  const help = initial === undefined ? about : `${about} (default: ${initial})`;
  if (kind === 'boolean') return new Option(flag, help);
  const option = new Option(`${flag} <${kind}>`, help);
  if (kind === 'number') return option.argParser(toNumber);
  return choices ? option.choices(choices) : /path$/i.test(name) ? option.argParser(fromHere) : option;
}

/** The flags of a type come from its own definition, which is loaded only for this command. */
async function add(parent: Command, type: string | undefined, flags: readonly string[]): Promise<void> {
  const forms = await loadForms();
  const form = forms.find((one) => one.type === type);
  if (!form) {
    if (type !== undefined && !/^(?:-h|--help)$/.test(type))
      throw new Refusal(
        `${type} is no type of watch. The types: ${forms.map((one) => one.type).join(', ')}.`,
      );
    const types = columns(forms.map((one) => [`  ${one.type}`, one.about]));
    return print(
      `${parent.helpInformation()}\nTypes (add --help to one for its flags):\n${types}\n\nExample:\n  homeport watches add ${forms[0]?.example}`,
    );
  }
  const command = addDataCommand(parent, form.type, form.about, `watches add ${form.example}`)
    .helpOption('-h, --help')
    .allowExcessArguments(false);
  for (const field of form.fields) command.addOption(optionOf(field));
  const given = command.parse(flags, { from: 'user' }).opts();
  const args = { ...given, ...(form.tool === 'create_status_watch' && { type }) };
  await runAndPrint(form.tool, args, parent.optsWithGlobals<JsonOption>());
}

export function addWatches(program: Command): void {
  const watches = addDataCommand(program, 'watches', 'List the watches, or add or remove one', 'watches');
  const run = (tool: string, args = {}): Promise<void> => runAndPrint(tool, args, watches.opts<JsonOption>());
  watches
    .option('--ended', 'list those that ended by themselves')
    .action(({ ended }: { ended?: boolean }) => run('list_status_watches', { ended }));
  const adding = watches
    .command('add [type] [flags...]')
    .description('Add a watch')
    .helpOption(false)
    .allowUnknownOption()
    .action((type: string | undefined, flags: string[]): Promise<void> => add(adding, type, flags));
  addDataCommand(watches, 'remove <id>', 'Remove a watch', 'watches remove 4k7w2mq9').action((id: string) =>
    run('remove_status_watch', { id }),
  );
}
