import { size } from '../../../../calls/phrases.ts';
import { ATTACHMENT_LIMITS } from '../../../../tools/agents/talking/data.ts';

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve(
        typeof reader.result === 'string' ? reader.result.slice(reader.result.lastIndexOf(',') + 1) : '',
      );
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Attach it again.`));
    reader.readAsDataURL(file);
  });
}

/** The gateway checks the limits too, but only after the upload, and a film would exhaust a phone's memory. */
export async function attachmentsOf(files: readonly File[]): Promise<{ name: string; base64: string }[]> {
  if (files.length > ATTACHMENT_LIMITS.files)
    throw new Error(
      `A message takes ${ATTACHMENT_LIMITS.files} files. Remove ${files.length - ATTACHMENT_LIMITS.files}.`,
    );
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (bytes > ATTACHMENT_LIMITS.bytes)
    throw new Error(
      `The files come to ${size(bytes)}, and a message takes ${size(ATTACHMENT_LIMITS.bytes)}. Remove one.`,
    );
  return Promise.all(files.map(async (file) => ({ name: file.name, base64: await base64Of(file) })));
}
