import * as z from 'zod';
import { WATCH_TYPES } from './types/all.ts';
import { jobWatch } from './types/job.ts';
import type { WatchField, WatchForm } from './view.ts';
import { COMMON, type WatchType } from './watch-type.ts';

const KINDS: Readonly<Record<string, WatchField['kind']>> = {
  integer: 'number',
  number: 'number',
  boolean: 'boolean',
};

/** What a schema tells of an argument, for a form or a flag. */
function fieldOf(name: string, schema: z.ZodType): WatchField {
  const { type, enum: choices, default: initial, description } = z.toJSONSchema(schema, { io: 'input' });
  return {
    name,
    about: schema.description ?? description ?? name,
    kind: choices ? 'choice' : (KINDS[String(type)] ?? 'text'),
    choices: choices?.map(String),
    required: !schema.safeParse(undefined).success,
    initial: typeof initial === 'string' || typeof initial === 'number' ? initial : undefined,
  };
}

function formOf(
  type: WatchType,
  tool: WatchForm['tool'],
  common: Readonly<Record<string, z.ZodType>>,
): WatchForm {
  const fields = Object.entries({ ...type.input, ...common, ...type.input }).map(([name, schema]) =>
    fieldOf(name, schema),
  );
  return { type: type.name, tool, about: type.about, example: `${type.name} ${type.example}`, fields };
}

export function watchForms(): WatchForm[] {
  const { wake, message } = COMMON;
  return [
    formOf(jobWatch, 'watch_job', { wake, message }),
    ...WATCH_TYPES.map((type) => formOf(type, 'create_status_watch', COMMON)),
  ];
}

/** Every type's arguments, by their kind alone. Each type then checks its own, and can say what it takes. */
export function looseArguments(types: readonly WatchType[]): Record<string, z.ZodType> {
  const [text, number] = [z.string().optional(), z.number().optional()];
  const entries = types.flatMap(({ input }) => Object.entries(input));
  return Object.fromEntries(
    entries.map(([name, schema]) => [name, schema.safeParse(1).success ? number : text]),
  );
}
