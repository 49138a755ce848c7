package dev.switchback.system.harness;

import dev.switchback.Background;
import dev.switchback.harness.Ports;
import dev.switchback.harness.Unchecked;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;

/** An HTTP server that records each request byte for byte and answers as the test says. */
public final class Backend implements AutoCloseable {
  private final String scheme;
  private final ServerSocketFactory sockets;
  private final String[] tlsVersions;
  private final int port = Ports.free();
  private final Queue<Received> received = new ConcurrentLinkedQueue<>();
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final AtomicInteger connections = new AtomicInteger();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Background.threads("backend"));
  private volatile Function<Received, Reply> replies = request -> Reply.json(200, "{\"ok\":true}");
  private ServerSocket listener;
  private Future<?> accepting;

  private Backend(String scheme, ServerSocketFactory sockets, String... tlsVersions) {
    this.tlsVersions = tlsVersions;
    this.scheme = scheme;
    this.sockets = sockets;
    resume();
  }

  public static Backend start() {
    return new Backend("http", ServerSocketFactory.getDefault());
  }

  public static Backend start(SSLContext tls, String... versions) {
    return new Backend("https", tls.getServerSocketFactory(), versions);
  }

  public String url() {
    return scheme + "://127.0.0.1:" + port;
  }

  public int port() {
    return port;
  }

  public void answer(Function<Received, Reply> replies) {
    this.replies = replies;
  }

  public List<Received> received() {
    return List.copyOf(received);
  }

  public void clear() {
    received.clear();
    connections.set(0);
  }

  /** How many connections were accepted since the last {@link #clear}. */
  public int connections() {
    return connections.get();
  }

  /** Closes every connection and refuses new ones. */
  public void stop() {
    Unchecked.run(listener::close);
    Unchecked.run(accepting::get);
    open.forEach(socket -> Unchecked.run(socket::close));
  }

  public void resume() {
    if (listener == null || listener.isClosed()) {
      ServerSocket server =
          Unchecked.get(
              () -> sockets.createServerSocket(port, 1024, InetAddress.getLoopbackAddress()));
      if (tlsVersions.length > 0) {
        ((SSLServerSocket) server).setEnabledProtocols(tlsVersions);
      }
      listener = server;
      accepting = threads.submit(() -> accept(server));
    }
  }

  private void accept(ServerSocket server) {
    try {
      while (true) {
        Socket socket = server.accept();
        connections.incrementAndGet();
        open.add(socket);
        threads.execute(() -> serve(socket));
      }
    } catch (IOException stopped) {
      // Closing the listener is how this loop ends.
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      InputStream in = new BufferedInputStream(socket.getInputStream());
      Received request;
      do {
        request = new Received(HttpMessage.read(in));
        received.add(request);
      } while (replies.apply(request).send(request, socket.getOutputStream()));
    } catch (IOException | InterruptedException closed) {
      // The peer left, or the test is over.
    } catch (Exception e) {
      throw new IllegalStateException(e);
    } finally {
      open.remove(socket);
    }
  }

  @Override
  public void close() {
    stop();
    threads.shutdownNow();
  }
}
