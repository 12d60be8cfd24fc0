/** What the service worker tells the open pages: a push has arrived, or its notification was tapped. */
export interface WorkerNews {
  type: 'pushed' | 'tapped';
  link: string;
}
