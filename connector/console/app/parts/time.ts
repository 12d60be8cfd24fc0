type Time = string | number;

/** Made once: a list asks for it on every row, and making one is slow. */
const CLOCK = new Intl.DateTimeFormat([], { timeStyle: 'short' });

export const clockTime = (time: Time): string =>
  Number.isNaN(new Date(time).getTime()) ? '' : CLOCK.format(new Date(time));

export const fullTime = (time: Time): string =>
  new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium' });

export const shortDate = (time: Time): string =>
  new Date(time).toLocaleDateString([], { month: 'short', day: 'numeric' });

/** `just now`, `5 min ago`, `3 h ago`, or the date. */
export function since(time: Time, now: number): string {
  const minutes = Math.floor((now - new Date(time).getTime()) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : shortDate(time);
}

/** `Today`, `Yesterday`, or the date. */
export function dayOf(time: Time, now: number): string {
  const day = new Date(time);
  const today = new Date(now);
  if (day.toDateString() === today.toDateString()) return 'Today';
  today.setDate(today.getDate() - 1);
  return day.toDateString() === today.toDateString()
    ? 'Yesterday'
    : day.toLocaleDateString([], { dateStyle: 'full' });
}
