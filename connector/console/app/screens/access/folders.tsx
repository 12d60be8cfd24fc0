import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLink, useRead } from '../../link/hooks.ts';
import { Button } from '../../parts/button.tsx';
import { Field } from '../../parts/fields.tsx';
import { Row, Rows, Section } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Confirm, FormSheet } from '../../parts/sheet.tsx';

export function Folders(): VNode {
  const link = useLink();
  const folders = useRead('list_folders', {}, { on: ['state'] });
  const [adding, setAdding] = useState<string>();
  const [removing, setRemoving] = useState<string>();
  return (
    <Section
      title="Shared folders"
      note="Chats can read these. Credential files stay hidden everywhere."
      aside={
        <Button small tone="accent" icon="plus" onClick={() => setAdding('')}>
          Folder
        </Button>
      }
    >
      <Loaded read={folders}>
        {(paths) => (
          <Rows>
            {paths.length === 0 && (
              <Row icon="folder" title="No folder is shared" detail="Chats can read no file." />
            )}
            {paths.map((path) => (
              <Row
                key={path}
                icon="folder"
                tone="accent"
                title={path === '~' ? 'Home folder (~)' : path}
                aside={
                  <Button icon="trash" label={`Stop sharing ${path}`} onClick={() => setRemoving(path)} />
                }
              />
            ))}
          </Rows>
        )}
      </Loaded>
      {adding !== undefined && (
        <FormSheet
          title="Share a folder"
          verb="Share"
          act={() => link.reply('add_folder', { path: adding.trim() }).then(folders.refresh)}
          onClose={() => setAdding(undefined)}
        >
          <Field
            label="Folder on the PC"
            kind="exact"
            required
            placeholder="~/projects"
            hint="A whole path, or one that starts with ~."
            value={adding}
            onChange={setAdding}
          />
        </FormSheet>
      )}
      {removing !== undefined && (
        <Confirm
          title={`Stop sharing ${removing}?`}
          verb="Stop sharing"
          act={() => link.reply('remove_folder', { path: removing }).then(folders.refresh)}
          onClose={() => setRemoving(undefined)}
        >
          Chats can then no longer read it, unless it lies inside another shared folder.
        </Confirm>
      )}
    </Section>
  );
}
