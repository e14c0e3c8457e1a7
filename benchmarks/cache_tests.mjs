// Runs http-cache-tests through a forward proxy, and prints each test with its result as JSON.
// Arguments: the suite's folder, its server's address, and the proxy's port on 127.0.0.1.
import { existsSync } from 'node:fs'
import { Agent } from 'node:http'
import { createRequire } from 'node:module'
import { connect } from 'node:net'

const [folder, origin, port] = process.argv.slice(2)
const engine = existsSync(`${folder}/test-engine`) ? `${folder}/test-engine` : folder
const { runTests, getResults } = await import(`${engine}/client/runner.mjs`)
const { default: suites } = await import(`${folder}/tests/index.mjs`)
const nodeFetch = createRequire(`${folder}/`)('node-fetch')

// Sends each request to the proxy, with its whole address as the target.
class ProxyAgent extends Agent {
  createConnection () {
    return connect(Number(port), '127.0.0.1')
  }

  addRequest (request, options) {
    request.path = origin + request.path
    super.addRequest(request, options)
  }
}

const agent = new ProxyAgent()
await runTests(suites, (url, init) => nodeFetch(url, { ...init, agent }), false, origin)
const results = getResults()
const tests = suites.flatMap(suite => suite.tests).filter(test => test.id in results && !test.cdn_only)
console.log(JSON.stringify(tests.map(test => ({
  id: test.id, kind: test.kind ?? 'required', depends_on: test.depends_on ?? [], result: results[test.id]
}))))
