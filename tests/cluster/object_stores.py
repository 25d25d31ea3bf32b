"""MinIO for S3, and gcp-storage-emulator for Google Cloud Storage. Each has one bucket."""

import sys
from pathlib import Path

from tests.cluster.installation import GCS_EMULATOR, MINIO
from tests.cluster.server import LOOPBACK, Server, free_port

BUCKET, REGION, KEY, SECRET = "bucket", "us-east-1", "test-key", "test-secret"

# By itself it serves one connection at a time, and Arrow keeps a half-read download open.
_THREADED_EMULATOR = """
import http.server, runpy
http.server.HTTPServer = http.server.ThreadingHTTPServer
runpy.run_module("gcp_storage_emulator", run_name="__main__")
"""


class S3(Server):
    def __init__(self, folder: Path) -> None:
        address = f"{LOOPBACK}:{free_port()}"
        (folder / "data" / BUCKET).mkdir(parents=True)
        super().__init__(
            [MINIO, "server", "--address", address, folder / "data"],
            folder / "minio.log",
            "API: http",
            HOME=folder,
            MINIO_ROOT_USER=KEY,
            MINIO_ROOT_PASSWORD=SECRET,
            MINIO_BROWSER="off",
            MINIO_UPDATE="off",
            MINIO_CALLHOME_ENABLE="off",
        )
        # Without all of these, a client would look for AWS itself.
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://{address}",
            "AWS_ENDPOINT_URL_S3": f"http://{address}",
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.hadoop_settings = {
            "fs.s3a.endpoint": f"http://{address}",
            "fs.s3a.endpoint.region": REGION,
            "fs.s3a.path.style.access": "true",
            "fs.s3a.aws.credentials.provider": (
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
            ),
            "fs.s3a.access.key": KEY,
            "fs.s3a.secret.key": SECRET,
            # So that a stopped store fails a job in seconds, not minutes.
            "fs.s3a.attempts.maximum": "1",
            "fs.s3a.retry.limit": "1",
        }


class GcsEmulator(Server):
    def __init__(self, folder: Path) -> None:
        port = free_port()
        command = [sys.executable, "-c", _THREADED_EMULATOR, "start", "--in-memory"]
        command += ["--host", LOOPBACK, "--port", str(port), "--default-bucket", BUCKET]
        super().__init__(
            command, folder / "gcs.log", "All services started", PYTHONPATH=GCS_EMULATOR
        )
        self.variables = {"STORAGE_EMULATOR_HOST": f"http://{LOOPBACK}:{port}"}
