import * as z from 'zod';
import { count } from '../../calls/phrases.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Approvals } from '../../owner/approvals.ts';

export function approvalTools(approvals: Approvals): Tool[] {
  const decision = (name: string, approved: boolean): Tool =>
    defineTool({
      name,
      scope: 'owner',
      effect: approved ? 'acts' : 'stops',
      description: approved ? 'Lets a waiting request run, once.' : 'Refuses a waiting request.',
      input: { id: z.string(), answers: z.array(z.string().trim().min(1).max(10_000)).max(20).optional() },
      run({ id, answers }, { caller }) {
        const approval = approvals.decide(id, approved, answers, (caller.device ?? caller).name);
        const text = `${approved ? 'Approved' : 'Rejected'} for ${approval.connector.name}: ${approval.title}`;
        return { text, data: { ...approval, approved } };
      },
    });
  return [
    defineTool({
      name: 'list_approvals',
      scope: 'owner',
      effect: 'reads',
      description: 'What waits for the owner.',
      input: {},
      run() {
        // Only the data holds the requests: text is redacted and cut, which could hide a part of one.
        const data = approvals.list();
        return {
          text:
            data.length > 0
              ? `${count(data.length, 'request waits', 'requests wait')} for you.`
              : 'Nothing waits for approval.',
          data,
        };
      },
    }),
    defineTool({
      name: 'list_decided_approvals',
      scope: 'owner',
      effect: 'reads',
      description: 'The latest requests that no longer wait, and how their jobs ended.',
      input: {},
      run() {
        const data = approvals.decided;
        const lines = data.map(
          ({ id, decision: { verdict, job } }) => `${id}: ${verdict}${job ? `, ${job.state}` : ''}`,
        );
        return { text: lines.join('\n') || 'Nothing was decided since the gateway started.', data };
      },
    }),
    decision('approve', true),
    decision('reject', false),
  ];
}
