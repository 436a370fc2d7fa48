# The image for toolkits that come from conda. Compilers, conda and Python are mounted into it, so it holds only
# what build scripts take for granted. Any distribution with glibc and apt or dnf will do as BASE.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# More packages of the distribution, separated by spaces.
ARG PACKAGES=""
COPY install-tools.sh /tmp/
RUN sh /tmp/install-tools.sh ${PACKAGES} && rm /tmp/install-tools.sh
