import {
  errors,
  Provider,
  type Adapter,
  type AdapterPayload,
  type Configuration,
  type KoaContextWithOIDC,
} from 'oidc-provider';
import type { Database } from '../../audit/schema.ts';
import { SCOPES } from '../../policy/scopes.ts';
import type { Connectors } from '../state/connectors.ts';
import type { Log } from '../state/log.ts';
import { randomText } from '../state/secrets.ts';
import type { Settings } from '../state/settings.ts';
import { ACCESS_SECONDS } from './access-tokens.ts';
import {
  clientSecret,
  isTrusted,
  providerMetadata,
  registrationFacts,
  sealClient,
  unsealClient,
} from './clients.ts';
import { AUTH_METHODS, ROUTES } from './discovery.ts';
import { TOKEN_ALGORITHM, type Keys } from './keys.ts';
import type { MetadataDocuments } from './metadata-documents.ts';
import { resourceOf } from './origin.ts';
import { problemPage } from './pages.ts';
import type { SignInEvents } from './sign-in-events.ts';
import { NoStorage, Storage } from './storage.ts';

export interface ProviderParts {
  state: Database;
  settings: Settings;
  connectors: Connectors;
  keys: Keys;
  documents: MetadataDocuments;
  events: SignInEvents;
  log: Log;
}

/** The scopes that the client asked for, kept aside because the owner may tick others. */
export const ASKED_PARAMETER = 'asked_scope';
const HOUR = 3600;
const DAY = 24 * HOUR;
const STORED_MODELS = ['AuthorizationCode', 'RefreshToken', 'Grant', 'Interaction'];

function adapterFor({ state, keys, settings }: ProviderParts, model: string): Adapter {
  if (STORED_MODELS.includes(model)) return new Storage(state, model);
  if (model !== 'Client') return new NoStorage();
  const find = async (id: string): Promise<AdapterPayload | undefined> =>
    unsealClient(keys, id, settings.current);
  return Object.assign(new NoStorage(), { find });
}

function features({ keys, settings }: ProviderParts, origin: string): Configuration['features'] {
  const newIds = new WeakMap<KoaContextWithOIDC, string>();
  const off = { enabled: false };
  return {
    devInteractions: off,
    dPoP: off,
    pushedAuthorizationRequests: off,
    rpInitiatedLogout: off,
    userinfo: off,
    revocation: {
      enabled: true,
      allowedPolicy: (_context, client, token) => token.clientId === client.clientId,
    },
    clientIdMetadataDocument: {
      enabled: true,
      ack: 'draft-03',
      allowFetch: (_context, id) =>
        settings.current.oauth.metadataDocuments && isTrusted(id, settings.current),
      allowClient: (_context, client) => isTrusted(client.clientId, settings.current),
    },
    registration: {
      enabled: true,
      issueRegistrationAccessToken: false,
      // The provider asks for the id before it reads the body, so the body is reduced here.
      idFactory(context) {
        const facts = registrationFacts(context.oidc.body, settings.current);
        Object.assign(context.oidc, { body: providerMetadata(facts) });
        const id = sealClient(keys, facts, randomText(13));
        newIds.set(context, id);
        return id;
      },
      secretFactory: (context) => clientSecret(keys, newIds.get(context) ?? randomText(52)),
    },
    resourceIndicators: {
      enabled: true,
      defaultResource: () => resourceOf(origin),
      useGrantedResource: () => true,
      getResourceServerInfo(_context, resource) {
        if (resource !== resourceOf(origin))
          throw new errors.InvalidTarget(`the resource must be ${resourceOf(origin)}`);
        return { scope: SCOPES.join(' '), accessTokenFormat: 'jwt', jwt: { sign: { alg: TOKEN_ALGORITHM } } };
      },
    },
  };
}

function reportEvents(provider: Provider, { events, log }: ProviderParts): void {
  const failed = (_context: unknown, error: errors.OIDCProviderError): void =>
    events.failed(error.error, [error.error_description, error.error_detail].filter(Boolean).join(': '));
  provider.on('authorization.error', failed);
  provider.on('grant.error', failed);
  provider.on('registration_create.error', failed);
  provider.on('server_error', (_context, error) => log.error({ err: error }, 'a sign-in request failed'));
  provider.on('grant.revoked', (context, id) =>
    events.revoke(id, context.oidc.route === 'revocation' ? 'signed out' : 'reuse'),
  );
}

/** The authorization server for one origin. A connector's id is both its account and its grant. */
export function createProvider(parts: ProviderParts, origin: string): Provider {
  const { keys, connectors, documents } = parts;
  const provider = new Provider(origin, {
    adapter: (model) => adapterFor(parts, model),
    features: features(parts, origin),
    routes: ROUTES,
    jwks: { keys: [keys.signing.export({ format: 'jwk' })] },
    cookies: { keys: [keys.derive('cookies')] },
    responseTypes: ['code'],
    clientAuthMethods: AUTH_METHODS,
    clientDefaults: { id_token_signed_response_alg: TOKEN_ALGORITHM },
    clientBasedCORS: () => false,
    extraParams: [ASKED_PARAMETER],
    pkce: { required: () => true },
    // Hosts do not always ask for offline_access, and would then be dead after an hour.
    issueRefreshToken: () => true,
    expiresWithSession: () => false,
    rotateRefreshToken: true,
    ttl: {
      AccessToken: ACCESS_SECONDS,
      AuthorizationCode: 120,
      RefreshToken: 180 * DAY,
      Grant: 36_500 * DAY,
      Interaction: HOUR / 2,
      Session: 60,
    },
    findAccount: (_context, id) => connectors.find(id) && { accountId: id, claims: () => ({ sub: id }) },
    fetch: (id, options) => documents.fetch(id instanceof Request ? id.url : id.toString(), options),
    // The request rides in the URL until a pairing code opens it, so strangers store nothing.
    interactions: {
      url: (_context, interaction) =>
        `/consent/${interaction.uid}?request=${keys.seal('request', interaction)}`,
    },
    renderError(context, { error, error_description: description }) {
      context.type = 'html';
      context.body = problemPage(error, description);
    },
  });
  provider.proxy = true;
  reportEvents(provider, parts);
  return provider;
}
