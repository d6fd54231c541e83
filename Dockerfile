FROM python:3.11-slim AS build
# Add `models` for the local judge and reranker, which bring torch and several gigabytes.
ARG EXTRAS=cluster
WORKDIR /source
COPY . .
RUN python -m venv /app \
    && /app/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /data footnoted
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH FOOTNOTED_HOME=/data/home
USER 10001
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["footnoted"]
# With no FOOTNOTED_API_KEYS, this refuses to start.
CMD ["gateway", "--host", "0.0.0.0"]
