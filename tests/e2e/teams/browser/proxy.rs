//! nginx, ending TLS in front of a server on loopback.

use std::fs;
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::{Server, program, run};

pub struct TlsProxy {
    _server: Server,
    folder: TempDir,
}

impl TlsProxy {
    pub fn start(address: SocketAddr, upstream: SocketAddr) -> Self {
        let folder = TempDir::new().unwrap();
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 \
                       -subj /CN=proxy -out tls.crt -keyout tls.key \
                       -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
        run(program("openssl").args(request.split(' ')).current_dir(&folder)).success();
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
              access_log off;
              client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
              scgi_temp_path scgi; uwsgi_temp_path uwsgi;
              server {{
                listen {address} ssl; ssl_certificate tls.crt; ssl_certificate_key tls.key;
                location / {{
                  proxy_pass http://{upstream};
                  proxy_set_header Host $http_host;
                  proxy_set_header X-Forwarded-Proto https;
                }}
              }}
            }}"
        );
        fs::write(folder.path().join("nginx.conf"), config).unwrap();
        let mut nginx = program("nginx");
        nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
        let mut server = Server::start(&mut nginx, &folder.path().join("nginx.log"));
        server.wait_until("nginx listens", || TcpStream::connect(address).is_ok());
        Self { _server: server, folder }
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("tls.crt")
    }
}
