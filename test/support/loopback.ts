// Small servers on free loopback ports.
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';

/** Starts any server. `stop` also ends its open connections. */
export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const hangUp = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: server.address().port,
    hangUp,
    async stop() {
      hangUp();
      await new Promise((done) => server.close(done));
    },
  };
}

/** A port that nothing listens on. */
export async function freePort() {
  const { port, stop } = await listen(createServer());
  await stop();
  return port;
}

function splice(client, port, greeting) {
  const upstream = connect(port, '127.0.0.1', () => {
    client.write(greeting);
    client.pipe(upstream).pipe(client);
  });
  upstream.on('error', () => client.destroy());
  client.on('close', () => upstream.destroy());
}

/** An HTTP proxy that tunnels each "host:port" in `routes` to a loopback port, and refuses anything else. */
export async function startConnectProxy(routes = {}) {
  const asked = [];
  const server = createHttpServer((_, response) => response.writeHead(403).end());
  server.on('connect', (request, client) => {
    asked.push(request.url);
    if (routes[request.url]) splice(client, routes[request.url], 'HTTP/1.1 200 OK\r\n\r\n');
    else client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  const running = await listen(server);
  return { ...running, asked, url: `http://127.0.0.1:${running.port}` };
}

/** What `ssh -D` offers, for host names only. */
export async function startSocksProxy(routes) {
  const server = createServer(async (client) => {
    await once(client, 'data');
    client.write(Buffer.from([5, 0]));
    const [request] = await once(client, 'data');
    const target = `${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`;
    if (routes[target]) splice(client, routes[target], Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    else client.destroy();
  });
  const running = await listen(server);
  return { ...running, url: `socks5://127.0.0.1:${running.port}` };
}
