import type { PlatformPath } from 'node:path';

const words = (list: string): string[] => list.trim().split(/\s+/);

const NAMES = `
  .env* *.env .dev.vars* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.ovpn
  *.keychain *.keychain-db id_rsa* id_dsa* id_ecdsa* id_ed25519* *.tfstate* *.tfvars *.tfvars.json
  .npmrc .pypirc .netrc _netrc .pgpass .my.cnf .htpasswd .git-credentials .mcp.json .s3cfg .boto
  credentials* .credentials* secrets.* .secrets* client_secret*.json service-account*.json kubeconfig
  kaggle.json *_history wallet.dat ntuser.dat* unattend.xml *.dmp
  .git .ssh .gnupg .aws .azure .kube .password-store .vault-token .claude.json .homeport .agent-attachments`;

/** File and folder names that are denied wherever they stand, as lower-case globs. */
export const CREDENTIAL_NAMES: readonly string[] = words(NAMES);

const BACKUP_ENDING = String.raw`(?:~|\.(?:bak|backup|old|orig|save|swp|tmp|txt|gz|\d+))*`;
const source = (glob: string): string =>
  `/${glob}`.replace('/*', '').replaceAll('.', '\\.').replaceAll('*', '[^/]*');
const NAME = new RegExp(`(?:${CREDENTIAL_NAMES.map(source).join('|')})${BACKUP_ENDING}(?:/|$)`);

const IN_HOME = `
  .ssh .gnupg .aws .azure .kube .docker .config .claude .claude.json .codex .gemini .openclaw .cloudflared
  .cargo .m2 .gradle .terraform.d .vault-token .password-store .cache/huggingface .kaggle .netrc .npmrc
  .pypirc .pgpass .git-credentials .gitconfig .bashrc .bash_profile .profile .zshrc .zshenv .zprofile
  .local/share/keyrings .local/share/kwalletd .mozilla .thunderbird .pki .var snap
  Library/Keychains Library/Cookies Library/Containers`;
const IN_HOME_WITH_SPACES = ['Library/Application Support', 'Library/Group Containers'];

const ON_UNIX = `
  /proc /sys /dev /run/user /run/secrets /run/credentials /run/tailscale /etc/shadow /etc/shadow- /etc/gshadow
  /etc/gshadow- /etc/ssh /etc/ssl/private /etc/wireguard /etc/NetworkManager /etc/letsencrypt /var/lib/tailscale
  /var/lib/docker /Library/Keychains /Library/Tailscale /private/var/db`;

const VARIABLES = `
  CODEX_HOME CLAUDE_CONFIG_DIR KUBECONFIG GNUPGHOME DOCKER_CONFIG GH_CONFIG_DIR CLOUDSDK_CONFIG AZURE_CONFIG_DIR
  PASSWORD_STORE_DIR AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE GOOGLE_APPLICATION_CREDENTIALS HF_HOME
  HF_TOKEN_PATH NETRC PGPASSFILE HISTFILE XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR`;

/** Each moves a program's credentials to wherever it points. */
export const CREDENTIAL_VARIABLES: readonly string[] = words(VARIABLES);

/** Places known by their last components, so that another drive or a profile seen from WSL is covered. */
const ANYWHERE =
  /\/(?:appdata\/(?:roaming|locallow|local\/(?!temp(?:\/|$))[^/]+)|system32\/config|programdata\/(?:ssh|tailscale|microsoft\/(?:crypto|wlansvc))|[^/]+\.git\/(?:config|objects)|\.docker\/config\.json|\.codex\/auth\.json|\.config\/(?:gh|gcloud|rclone))(?:\/|$)/;

/** Whether a folded path, written with forward slashes, names a credential by itself. */
export function namesCredential(folded: string): boolean {
  return NAME.test(folded) || ANYWHERE.test(folded);
}

/** The absolute places where this account and system keep credentials. */
export function credentialPlaces(home: string, env: NodeJS.ProcessEnv, paths: PlatformPath): string[] {
  return [
    ...[...words(IN_HOME), ...IN_HOME_WITH_SPACES].map((place) => paths.join(home, place)),
    ...(paths.sep === '/' ? words(ON_UNIX) : []),
    ...CREDENTIAL_VARIABLES.flatMap((name) => env[name]?.split(paths.delimiter) ?? [])
      .filter((place) => paths.isAbsolute(place))
      .map((place) => paths.resolve(place)),
  ];
}
