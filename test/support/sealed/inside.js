// Runs inside a sealed PC's namespaces, which end with it. It ends with the test, whose pipe it reads.
import { relay } from './relay.js';

for (const [from, to] of JSON.parse(process.argv[2])) await relay(from, to);
process.stdin.on('end', () => process.exit()).resume();
console.log('ready');
