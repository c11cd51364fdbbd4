// OpenCode 2 asks the model without waiting for its servers. This plugin holds the request back
// until it has their tools, as it would in a session that a person types in.
const pause = () => new Promise((resume) => setTimeout(resume, 50));
// It takes up a server's tools a moment after it has connected, and a server may have none.
const MOST_PAUSES_FOR_TOOLS = 40;

export default {
  id: "wait-for-servers",
  async setup({ session, mcp, tool }) {
    const servers = async (status) => (await mcp.list()).data.filter((server) => server.status.status === status);
    const lacksTools = async () => {
      const namespaces = new Set((await tool.list()).map(({ options }) => options?.namespace));
      return (await servers("connected")).some(({ name }) => !namespaces.has(name));
    };
    await session.hook("prompt", async () => {
      while ((await servers("pending")).length > 0) await pause();
      for (let pauses = 0; pauses < MOST_PAUSES_FOR_TOOLS && (await lacksTools()); pauses++) await pause();
    });
  },
};
