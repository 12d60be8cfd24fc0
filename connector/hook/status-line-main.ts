// What `homeport statusline` does, without loading the rest of the command line.
import { currentAccount } from '../state/state-folder.ts';
import { runStatusLine } from './status-line.ts';

void runStatusLine(process.argv[2] ?? currentAccount().stateFolder);
