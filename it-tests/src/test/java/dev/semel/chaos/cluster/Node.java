package dev.semel.chaos.cluster;

import dev.semel.chaos.proxy.Proxy;
import dev.semel.harness.Ports;

/**
 * A broker's id and ports. Checkers use the direct port. Workers are told the proxy's port, which
 * leads to the hidden one.
 */
record Node(int id, int direct, int hidden, int proxy, int internal, int controller) {
  static Node behind(Proxy proxy, int id) {
    int hidden = Ports.free();
    return new Node(id, Ports.free(), hidden, proxy.open(id, hidden), Ports.free(), Ports.free());
  }
}
