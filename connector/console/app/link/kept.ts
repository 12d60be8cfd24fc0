// All that this device stores. Nothing that the screens show is among it.
import type { Identity } from '../../client.ts';

interface Kept {
  identity: Identity;
  /** Signs nothing: it shows that a key can be kept. */
  trialKey: CryptoKey;
  /** Where the PC was last told to send pushes. */
  pushEndpoint: string;
  pcName: string;
  /** The end of the audit log when it was last found intact. */
  chainHead: { seq: number; hash: string };
}

const STORE = 'kept';

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open('homeport', 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function transact(
  mode: IDBTransactionMode,
  work: (store: IDBObjectStore) => IDBRequest,
): Promise<unknown> {
  const database = await open();
  const transaction = database.transaction(STORE, mode);
  const request = work(transaction.objectStore(STORE));
  database.close();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** Only `keep` writes here, so what is found has its key's type. */
const isKept = <T>(value: unknown): value is T => value !== undefined;

export async function recall<Key extends keyof Kept>(key: Key): Promise<Kept[Key] | undefined> {
  const value = await transact('readonly', (store) => store.get(key));
  return isKept<Kept[Key]>(value) ? value : undefined;
}

export async function keep<Key extends keyof Kept>(key: Key, value: Kept[Key]): Promise<void> {
  await transact('readwrite', (store) => store.put(value, key));
}

/** Safari can refuse to store a key, or read it back as null, in Lockdown Mode or a private tab. */
export async function canKeepKeys(): Promise<boolean> {
  const { privateKey } = await crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, false, [
    'sign',
  ]);
  const found = await keep('trialKey', privateKey)
    .then(() => recall('trialKey'))
    .catch(() => undefined);
  return found instanceof CryptoKey;
}
