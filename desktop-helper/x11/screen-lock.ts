// X11 has no notion of a locked screen, so each party that might know is asked.
import { askBus, output } from '../dbus.ts';

const LOCKERS =
  /^(?:i3lock|slock|xtrlock|xscreensaver|xsecurelock|xlock|light-locker|kscreenlocker_greet|.*-screensaver)$/i;
const FRESH_MS = 1500;

const askSession = (name: string, path: string, method: string): Promise<string> =>
  askBus('--session', name, path, `${name}.${method}`);

async function screenSaverIsActive(): Promise<boolean> {
  if (!process.env.DBUS_SESSION_BUS_ADDRESS) return false;
  // Only those that run are asked, because asking another would start it.
  const names = (await askSession('org.freedesktop.DBus', '/', 'ListNames')).match(
    /(?<=")org\.\w+\.ScreenSaver(?=")/g,
  );
  const answers = (names ?? []).map((name) => askSession(name, `/${name.replaceAll('.', '/')}`, 'GetActive'));
  return (await Promise.all(answers)).some((answer) => answer.includes('boolean true'));
}

async function loginIsLocked(): Promise<boolean> {
  // A service has no session of its own. There, `auto` is the owner's graphical one.
  const session =
    process.env.XDG_SESSION_ID ?? (process.env.XDG_RUNTIME_DIR?.startsWith('/run/user/') && 'auto');
  return !!session && (await output('/usr/bin/loginctl', 'show-session', session)).includes('LockedHint=yes');
}

/** Whether the session says that it is locked. An answer is kept for a moment, because it costs processes. */
export function sessionLock(): () => Promise<boolean> {
  let last = { at: -Infinity, answer: Promise.resolve(false) };
  return () => {
    if (performance.now() - last.at > FRESH_MS) {
      const answer = Promise.all([screenSaverIsActive(), loginIsLocked()]).then((locks) =>
        locks.includes(true),
      );
      last = { at: performance.now(), answer };
    }
    return last.answer;
  };
}

/** Simple lockers tell nobody. */
export const isLocker = (programs: string[]): boolean => programs.some((name) => LOCKERS.test(name));
