package dev.switchback.bench;

import java.util.List;
import java.util.function.IntFunction;

/** An nginx without Switchback: a cheap backend, or the peer to compare with. */
public final class Nginx extends Server {
  static final String PROGRAM = "/usr/sbin/nginx";

  private Nginx(IntFunction<String> configuration) {
    super(configuration, List.of(PROGRAM, "-p", "./", "-c", "conf", "-e", "stderr"));
  }

  /** Starts nginx with the Lua module and the given inside of the {@code http} block. */
  public static Nginx start(int workers, IntFunction<String> httpForPort) {
    return new Nginx(
        port ->
            """
            load_module /usr/lib/nginx/modules/ndk_http_module.so;
            load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
            daemon off;
            pid nginx.pid;
            worker_processes %d;
            worker_rlimit_nofile 32768;
            events { worker_connections 8192; }
            http {
              server_tokens off;
              access_log off;
              keepalive_requests 100000;
              client_body_temp_path temp;
              proxy_temp_path temp;
              fastcgi_temp_path temp;
              uwsgi_temp_path temp;
              scgi_temp_path temp;
              %s
            }
            """
                .formatted(workers, httpForPort.apply(port)));
  }

  /** Answers every request with 200 and this JSON. */
  public static Nginx answering(String json) {
    return start(
        1,
        port ->
            """
            server {
              listen 127.0.0.1:%d backlog=4096;
              default_type application/json;
              location / { return 200 '%s'; }
            }
            """
                .formatted(port, json));
  }

  /** Plain {@code proxy_pass} over kept connections, with an access log like the gateway's. */
  public static Nginx plainProxy(int backendPort, int workers) {
    return start(
        workers,
        port ->
            """
            log_format json escape=json
              '{"time":"$time_iso8601","client":"$remote_addr","method":"$request_method",'
              '"path":"$uri","status":$status,"seconds":$request_time,'
              '"route":"$server_port","channel":"$sent_http_x_payment_channel",'
              '"attempts":1,"outcome":"$upstream_status"}';
            upstream backend {
              server 127.0.0.1:%d;
              keepalive 256;
              keepalive_requests 100000;
            }
            server {
              listen 127.0.0.1:%d backlog=4096;
              access_log access.log json buffer=64k flush=1s;
              location / {
                proxy_pass http://backend;
                proxy_http_version 1.1;
                proxy_set_header Connection "";
              }
            }
            """
                .formatted(backendPort, port));
  }
}
