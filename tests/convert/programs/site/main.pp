config "pageCount" "int" {
  default = 2
}

banner = readFile("banner.txt")

// Tells a watching server to reload.
hook resource "reload" {
  command = ["touch", "reload me"]
}

resource "page" "local:index/file:File" {
  options {
    range = pageCount
  }
  filename = "public/page-${range.value + 1}.html"
  content  = "<h1>${banner}</h1>\n<p>${range.value == 0 ? "first" : "later"}</p>\n"
}

resource "manifest" "local:index/file:File" {
  filename = "public/manifest.json"
  content = toJSON({
    count  = pageCount
    hashes = [for written in page : written.contentSha1]
  })
  options {
    hooks = {
      afterCreate = [reload]
    }
  }
}

output "bannerHash" {
  value = sha1(banner)
}
