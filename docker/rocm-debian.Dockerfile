# ROCm 5.2 from the packages of Debian 12, which installs it under /usr.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# More packages of Debian, separated by spaces, such as librocsparse-dev.
ARG PACKAGES=""
COPY install-tools.sh /tmp/
RUN sh /tmp/install-tools.sh hipcc libamdhip64-dev rocm-device-libs ${PACKAGES} && rm /tmp/install-tools.sh
ENV ROCM_PATH=/usr
