package dev.switchback.health.probe;

import dev.switchback.config.Address;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;

/** Opens a connection and closes it. */
record TcpProbe(Address address, Duration timeout) implements Probe {
  @Override
  public String attempt() throws ProbeFailure {
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(address.host(), address.port()),
          (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
      return "connected to " + address;
    } catch (SocketTimeoutException e) {
      throw ProbeFailure.down("timed out connecting to " + address);
    } catch (UnknownHostException e) {
      throw ProbeFailure.down("unknown host " + address.host());
    } catch (IOException e) {
      throw ProbeFailure.down("cannot connect to " + address);
    }
  }
}
