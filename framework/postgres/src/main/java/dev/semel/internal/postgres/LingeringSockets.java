package dev.semel.internal.postgres;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;

/**
 * Makes sockets with a linger time. Without one, closing a TLS connection waits for as long as a
 * write is stuck. The driver makes this by its name, and asks only for sockets that are not
 * connected.
 */
public final class LingeringSockets extends SocketFactory {
  private static final int LINGER_SECONDS = 1;

  @Override
  public Socket createSocket() throws IOException {
    return lingering(new Socket());
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return lingering(new Socket(host, port));
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return lingering(new Socket(host, port, local, localPort));
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return lingering(new Socket(host, port));
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return lingering(new Socket(host, port, local, localPort));
  }

  private static Socket lingering(Socket socket) throws IOException {
    socket.setSoLinger(true, LINGER_SECONDS);
    return socket;
  }
}
