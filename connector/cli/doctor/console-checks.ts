import type { Check } from './check.ts';

export const ownersConsole: Check = {
  name: 'Console',
  run: async (examination) => (await examination.console()).console,
};

export const devices: Check = {
  name: 'Devices',
  run: async (examination) => (await examination.console()).devices,
};
