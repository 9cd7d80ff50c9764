# Nothing is reported to an outside service.
sentry: {enabled: false}
emit: {}
