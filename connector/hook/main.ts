// What `homeport hook` does, without loading the rest of the command line.
import { currentAccount } from '../state/state-folder.ts';
import { runHook } from './hook.ts';

const account = currentAccount();
void runHook({ ...account, stateFolder: process.argv[2] ?? account.stateFolder });
