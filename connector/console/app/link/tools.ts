// Every tool that the app calls, with the types that the gateway declares for it.
import type * as Read from '../../../tools/agents/reading/data.ts';
import type { Agent } from '../../../tools/agents/session.ts';
import type { Delivery, Interruption } from '../../../tools/agents/talking/data.ts';
import type { WatchForm, WatchView } from '../../../tools/watches/view.ts';
import type { Call, Calls } from '../../calls.ts';

type Id = { id: string };

interface Reply extends Id {
  message: string;
  fork: boolean;
  confirm: boolean;
  attachments: { name: string; base64: string }[];
}

interface Tools extends Calls {
  list_agent_sessions: Call<{ archived: boolean; limit: number; offset: number }, Read.SessionsData>;
  search_agent_sessions: Call<{ query: string; limit: number }, Read.SearchData>;
  read_agent_session: Call<Id & { limit: number; before?: number }, Read.SessionData>;
  list_projects: Call<object, Read.ProjectsData>;
  get_agent_usage: Call<{ period: string; by: 'day' | 'project' | 'model' }, Read.UsageData>;
  name_agent_session: Call<Id & { alias: string }, unknown>;
  archive_agent_session: Call<Id & { archived: boolean }, unknown>;
  reply_to_agent_session: Call<Reply, Delivery[]>;
  start_agent_session: Call<{ agent: Agent; cwd: string; message: string }, Delivery[]>;
  interrupt_agent_session: Call<Id, Interruption>;

  list_status_watches: Call<{ ended?: boolean }, WatchView[]>;
  list_watch_types: Call<object, WatchForm[]>;
  create_status_watch: Call<object, WatchView>;
  watch_job: Call<object, WatchView>;
  remove_status_watch: Call<Id, unknown>;
}

export type Tool = keyof Tools;
export type Args<Name extends Tool> = Tools[Name]['args'];
export type Data<Name extends Tool> = Tools[Name]['data'];
