// Reads that more than one screen shows. Each is made once, however many follow it.
import { useRead, type Live } from './hooks.ts';
import type { Data } from './tools.ts';

export const useWaiting = (): Live<Data<'list_approvals'>> =>
  useRead('list_approvals', {}, { on: ['approvals'] });

export const useDevices = (): Live<Data<'list_devices'>> =>
  useRead('list_devices', {}, { on: ['state', 'notifications'], calmMs: 300 });

export const useConnectors = (): Live<Data<'list_connectors'>> =>
  useRead('list_connectors', {}, { on: ['state', 'audit'], calmMs: 500 });

export const useNewest = (): Live<Data<'read_notifications'>> =>
  useRead('read_notifications', { limit: 1 }, { on: ['notifications'], calmMs: 300 });
