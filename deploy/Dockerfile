# From the repository's root: docker build --file deploy/Dockerfile --tag playground .
FROM python:3.14-slim

WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY playground playground
COPY static static
COPY templates templates
RUN pip install --no-cache-dir ".[cluster]"

RUN useradd --create-home --uid 1000 playground && install -d -o playground /data
USER 1000
WORKDIR /home/playground

# Compile now, so that a small host need not at every start.
RUN python -c "from playground import Network; Network(1, 1).train([0], [0], 1)"

ENV PORT=8000
EXPOSE 8000
CMD ["playground", "--production", "--host", "0.0.0.0"]
