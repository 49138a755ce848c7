# One build, three images: --target daemon, gateway or sandbox.
FROM maven:3.9.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --no-transfer-progress -Dmaven.test.skip -pl drill -am package

FROM eclipse-temurin:17.0.15_6-jre-jammy AS java

# The launcher finds the jar in ../share/switchback.
FROM scratch AS switchback
COPY --chmod=755 packaging/src/switchback /bin/switchback
COPY --from=build /source/control-plane/target/switchback.jar /share/switchback/switchback.jar
COPY --from=build /source/drill/target/switchback-drill.jar /share/switchback/switchback-drill.jar

FROM java AS with-user
RUN apt-get update && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/switchback switchback
USER switchback
WORKDIR /var/lib/switchback

FROM with-user AS sandbox
COPY --from=build /source/sandbox/target/switchback-sandbox.jar /usr/local/share/
ENTRYPOINT ["java", "-jar", "/usr/local/share/switchback-sandbox.jar"]

FROM with-user AS daemon
COPY --from=switchback / /usr/local/
EXPOSE 9100
CMD ["switchback", "daemon"]

# `switchback gateway` renders the files, then runs and reloads OpenResty.
FROM openresty/openresty:1.27.1.2-5-bookworm AS gateway
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/switchback switchback
ENV JAVA_HOME=/opt/java/openjdk LANG=C.UTF-8
COPY --from=java /opt/java/openjdk /opt/java/openjdk
COPY --from=switchback / /usr/local/
USER switchback
WORKDIR /var/lib/switchback
EXPOSE 8080
# The base image stops with SIGQUIT, which a JVM answers with a thread dump.
STOPSIGNAL SIGTERM
CMD ["switchback", "gateway"]
