// The desktop helper: the only process that touches the screen. It holds no tokens.
import { type BackEnd, DesktopError } from './back-end.ts';
import { standGuard } from './guard.ts';
import { serveReader } from './reader.ts';
import { serve } from './serve.ts';

async function openBackEnd(): Promise<BackEnd> {
  if (process.platform === 'darwin') {
    throw new DesktopError('unavailable', 'Desktop control does not work on macOS. It needs X11 or Windows.');
  }
  if (process.platform === 'win32') {
    await import('koffi').catch(() => {
      throw new DesktopError(
        'unavailable',
        'The koffi library is missing. Install Homeport again with its optional packages.',
      );
    });
    return (await import('./windows/back-end.ts')).openBackEnd();
  }
  return (await import('./x11/back-end.ts')).openBackEnd();
}

const role = process.argv[2];
if (role === 'guard') await standGuard(await openBackEnd());
else if (role === 'reader') serveReader();
else if (role === 'video') (await import('./video/serve.ts')).serveVideo(openBackEnd);
else serve(openBackEnd);
