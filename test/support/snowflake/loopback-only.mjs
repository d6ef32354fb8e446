// A preload. It writes to standard error, and never makes, each connection that would leave this machine.
import net from 'node:net';

const { connect } = net.Socket.prototype;

// HTTP, TLS and fetch all come through here, before any look-up of the name.
net.Socket.prototype.connect = function (...given) {
  const [first, second] = Array.isArray(given[0]) ? given[0] : given;
  const host = typeof first === 'object' ? (first.path ?? first.host) : second;
  if (host === '127.0.0.1') return connect.apply(this, given);
  process.stderr.write(`blocked: ${host}\n`);
  process.nextTick(() => this.destroy(new Error('Blocked')));
  return this;
};
