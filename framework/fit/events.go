package fit

import (
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/internal/text"
)

// OnAdd adds an object. With [Cluster.OnUpdate] and [Cluster.OnDelete] it makes
// a Cluster a client-go ResourceEventHandler. Add it to the informer of each kind that
// [Cluster.Upsert] takes. A handler cannot return an error, so
// [Cluster.TakeEventErrors] has them.
func (c *Cluster) OnAdd(obj any, _ bool) { c.handle(obj, c.Upsert) }

// OnUpdate replaces an object. See [Cluster.OnAdd].
func (c *Cluster) OnUpdate(_, newObj any) { c.handle(newObj, c.Upsert) }

// OnDelete removes an object, or the one in a DeletedFinalStateUnknown
// tombstone. See [Cluster.OnAdd].
func (c *Cluster) OnDelete(obj any) {
	// The tombstone is recognised by its shape, so that client-go need not be imported.
	if value := reflect.Indirect(reflect.ValueOf(obj)); value.Kind() == reflect.Struct {
		if last, has := value.Type().FieldByName("Obj"); has && len(last.Index) == 1 && last.Type.Kind() == reflect.Interface {
			obj = value.Field(last.Index[0]).Interface()
		}
	}
	c.handle(obj, c.Delete)
}

// TakeEventErrors returns what went wrong in the event handlers since the last
// call, or nil. After an error the cluster may lack an object. Only the first
// ten errors are kept, with the number of the others.
func (c *Cluster) TakeEventErrors() error {
	if c == nil {
		return errNoCluster
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	taken := c.eventErrors
	c.eventErrors = eventErrors{}
	if taken.others > 0 {
		taken.first = append(taken.first, fmt.Errorf("and %s", text.Count(taken.others, "more error")))
	}
	return errors.Join(taken.first...)
}

const keptEventErrors = 10

type eventErrors struct {
	first  []error
	others int
}

func (c *Cluster) handle(event any, apply func(runtime.Object) error) {
	var err error
	if obj, isObject := event.(runtime.Object); isObject {
		err = apply(obj)
	} else {
		err = fmt.Errorf("the event holds a %T, which is not a Kubernetes object", event)
	}
	if err == nil || c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.eventErrors.first) < keptEventErrors {
		c.eventErrors.first = append(c.eventErrors.first, err)
	} else {
		c.eventErrors.others++
	}
}
