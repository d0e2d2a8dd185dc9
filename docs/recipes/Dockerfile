# From the project's root, after `mvn -Pbundle package -DskipTests`:
#   docker build -f docs/recipes/Dockerfile -t registry.example.com/skewscope:0.2.0 cli/target
FROM debian:stable-slim
ADD skewscope-0.2.0-linux-*.tar.gz /opt/
ENV PATH=/opt/skewscope-0.2.0/bin:$PATH
