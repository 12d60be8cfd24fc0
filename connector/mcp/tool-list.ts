import { specTypeSchemas, type Tool as ListedTool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Scope } from '../../policy/scopes.ts';
import { isPublic } from '../calls/caller.ts';
import type { Tool } from '../calls/tool.ts';
import type { Cards } from './cards.ts';

/** The tool's arguments without what costs a model tokens and tells it nothing. */
function inputSchema(tool: Tool): z.core.JSONSchema.BaseSchema {
  const schema = z.toJSONSchema(tool.schema, {
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.default === false) delete jsonSchema.default;
      delete jsonSchema.minimum;
      delete jsonSchema.minLength;
      delete jsonSchema.maxLength;
      delete jsonSchema.additionalProperties;
    },
  });
  delete schema.$schema;
  return schema;
}

/** What every client is told of a tool. */
export function described(tool: Tool): object {
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: inputSchema(tool),
    annotations: {
      readOnlyHint: tool.effect === 'reads',
      destructiveHint: tool.effect === 'destroys',
      openWorldHint: tool.openWorld === true,
    },
  };
}

function listed(tool: Tool, cards: Cards): ListedTool {
  // ChatGPT reads these at the top level, and in _meta where a client drops unknown fields.
  const securitySchemes = [{ type: 'oauth2', scopes: tool.scope === 'any' ? [] : [tool.scope] }];
  const checked = specTypeSchemas.Tool['~standard'].validate({
    ...described(tool),
    _meta: { securitySchemes, ...cards.metaOf(tool) },
  });
  if (checked.issues)
    throw new Error(`${tool.name} is not a valid MCP tool: ${JSON.stringify(checked.issues)}`);
  return Object.assign(checked.value, { securitySchemes });
}

/** Builds each entry once, and gives the list for a set of scopes in a fixed order. */
export function toolLister(tools: readonly Tool[], cards: Cards): (scopes: readonly Scope[]) => ListedTool[] {
  const entries = tools
    .filter(({ scope }) => isPublic(scope))
    .map((tool) => ({ scope: tool.scope, entry: listed(tool, cards) }));
  return (scopes) =>
    entries
      .filter(({ scope }) => scope === 'any' || scopes.some((held) => held === scope))
      .map(({ entry }) => entry);
}
