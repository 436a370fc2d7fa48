# A vendor's toolkit image with more packages. `pkgbuild image build` sets BASE to the config's image.
ARG BASE
FROM ${BASE}

# More packages of the distribution, separated by spaces.
ARG PACKAGES=""
COPY install-tools.sh /tmp/
RUN sh /tmp/install-tools.sh ${PACKAGES} && rm /tmp/install-tools.sh
