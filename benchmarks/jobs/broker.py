"""A real single-node Kafka broker on loopback, from Maven's jars."""

import json
import socket
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kafka import KafkaProducer

from benchmarks.jobs.outputs import wait_until
from topictide.spark import jars
from topictide.spark.java import java_home

_BROKER = ("org.apache.kafka:kafka_2.13:4.2.0",)
USER, PASSWORD = "reader", "open-sesame-4711"
_LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def login(password: str = PASSWORD) -> dict[str, str]:
    """Consumer properties for the port that asks for a password."""
    return {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.jaas.config": f'{_LOGIN} username="{USER}" password="{password}";',
    }


class Broker:
    def __init__(self) -> None:
        self.port, self.secure_port, self.controller_port = free_port(), free_port(), free_port()

    def source(self, topic: str, secure: bool = False) -> str:
        return f"kafka://127.0.0.1:{self.secure_port if secure else self.port}/{topic}"

    def send(self, topic: str, messages: list) -> None:
        with closing(KafkaProducer(bootstrap_servers=f"127.0.0.1:{self.port}", acks="all")) as producer:
            for message in messages:
                producer.send(topic, message if isinstance(message, bytes) else json.dumps(message).encode())
            producer.flush()

    def properties(self, folder: Path) -> str:
        listeners = f"PLAINTEXT://127.0.0.1:{self.port},SASL_PLAINTEXT://127.0.0.1:{self.secure_port}"
        return f"""
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:{self.controller_port}
            controller.listener.names=CONTROLLER
            listeners={listeners},CONTROLLER://127.0.0.1:{self.controller_port}
            advertised.listeners={listeners}
            listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
            sasl.enabled.mechanisms=PLAIN
            listener.name.sasl_plaintext.plain.sasl.jaas.config={_LOGIN} user_{USER}="{PASSWORD}";
            log.dirs={folder}/data
            log.cleaner.enable=false
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
        """


@contextmanager
def running_broker(folder: Path) -> Iterator[Broker]:
    broker, settings = Broker(), folder / "server.properties"
    settings.write_text(broker.properties(folder))
    classes = ":".join(map(str, jars.fetch(_BROKER, transitive=True)))
    java = [
        str(java_home() / "bin/java"),
        "-Xmx400m",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-cp",
        classes,
    ]
    storage = ["kafka.tools.StorageTool", "format", "-t", "dG9waWN0aWRlLXRlc3RzLg", "-c", str(settings)]
    subprocess.run([*java, *storage], check=True, capture_output=True)
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([*java, "kafka.Kafka", str(settings)], stdout=log, stderr=log)
    try:
        wait_until(lambda: is_listening(broker.port) or process.poll() is not None)
        assert process.poll() is None, (folder / "log").read_text()
        yield broker
    finally:
        process.kill()
        process.wait()
