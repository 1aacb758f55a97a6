# Built from the project's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/slotsheet && /opt/slotsheet/bin/pip install --no-cache-dir '/source[server]'

FROM python:3.11-slim
COPY --from=build /opt/slotsheet /opt/slotsheet
RUN useradd --uid 1000 --create-home slotsheet && install -d -o slotsheet -m 700 /data
USER slotsheet
ENV PATH=/opt/slotsheet/bin:$PATH SLOTSHEET_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["slotsheet"]
CMD ["serve", "--host", "0.0.0.0"]
