import type { Programs } from '../../system/programs.ts';

const INSTALL =
  process.platform === 'win32'
    ? 'Install it with: winget install Gyan.FFmpeg, and then restart Homeport.'
    : "Install your system's ffmpeg package, with libx264. On Debian or Ubuntu: sudo apt install ffmpeg";

export const findFfmpeg = (programs: Programs): string | undefined => programs.find('ffmpeg');

/** Why there can be no video, and the way to get it. */
export async function ffmpegProblem(
  programs: Programs,
  signal: AbortSignal,
): Promise<{ cause: string; remedy: string } | undefined> {
  const ffmpeg = findFfmpeg(programs);
  const problem = (cause: string): { cause: string; remedy: string } => ({
    cause: `${cause}, so the live card shows JPEG frames in place of video.`,
    remedy: INSTALL,
  });
  if (!ffmpeg) return problem('ffmpeg is not installed');
  const listing = programs.run(ffmpeg, ['-hide_banner', '-encoders'], { signal, timeoutMs: 10_000 });
  const ran = await listing.catch(() => undefined);
  if (ran?.code !== 0) return problem('ffmpeg does not run');
  return / libx264 /.test(ran.stdout) ? undefined : problem('This ffmpeg lacks the libx264 encoder');
}
