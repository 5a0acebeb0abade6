// A proxy on loopback that never forwards. It answers for one HTTPS host itself, with files from one folder.
//
// Usage: stub HOST FOLDER CERTIFICATE
//
// A URL's last segment names the file. The stub writes the certificate that clients must trust, prints its own
// address, and serves until its standard input closes.
package main

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"time"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: stub HOST FOLDER CERTIFICATE")
	}
	host, folder := os.Args[1], os.Args[2]
	certificate, err := certify(host, os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())

	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	go func() {
		log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodConnect || r.Host != host+":443" {
				log.Printf("refused %s %s", r.Method, r.Host)
				http.Error(w, "this proxy does not forward", http.StatusForbidden)
			} else if err := answer(w, config, folder); err != nil {
				log.Print(err)
			}
		})))
	}()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// answer takes the host's end of a tunnel, and serves one request in it.
func answer(w http.ResponseWriter, config *tls.Config, folder string) error {
	tunnel, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	connection := tls.Server(tunnel, config)
	defer connection.Close()
	if _, err := io.WriteString(tunnel, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return err
	}
	request, err := http.ReadRequest(bufio.NewReader(connection))
	if err != nil {
		return err
	}
	status := "200 OK"
	body, err := os.ReadFile(filepath.Join(folder, path.Base(request.URL.Path)))
	if err != nil {
		status = "404 Not Found"
	}
	log.Printf("%s for %s", status, request.URL.Path)
	_, err = fmt.Fprintf(connection, "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s",
		status, len(body), body)
	return err
}

// certify makes a self-signed certificate, whose key stays in this process.
func certify(host, file string) (tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		DNSNames:  []string{host},
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().Add(24 * time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return tls.Certificate{}, err
	}
	err = os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, err
}
